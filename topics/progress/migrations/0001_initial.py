import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('group', models.CharField(blank=True, max_length=300, verbose_name='consumer group')),
                ('when', models.CharField(choices=[('lag', 'Lag is above a number of records'), ('lag_seconds', 'Lag is above a number of seconds'), ('stuck', 'It is stalled, or stopped with unread records'), ('retention', 'Retention threatens unread records')], max_length=16, verbose_name='when')),
                ('threshold', models.PositiveBigIntegerField(blank=True, null=True, verbose_name='threshold')),
                ('firing', models.JSONField(blank=True, default=dict)),
            ],
            options={
                'verbose_name': 'alert',
            },
        ),
        migrations.CreateModel(
            name='Group',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('state', models.CharField(max_length=32)),
                ('protocol', models.CharField(max_length=16)),
                ('coordinator', models.IntegerField()),
                ('packed', models.TextField(default='{}')),
            ],
            options={
                'verbose_name': 'consumer group',
            },
        ),
        migrations.CreateModel(
            name='Log',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kafka_id', models.UUIDField()),
                ('name', models.CharField(max_length=249)),
                ('packed', models.TextField(default='[]')),
                ('rate', models.FloatField(null=True)),
                ('written_at', models.FloatField(null=True)),
            ],
        ),
    ]

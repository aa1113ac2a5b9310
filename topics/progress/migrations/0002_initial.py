import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('progress', '0001_initial'),
        ('topics', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Poll',
            fields=[
                ('cluster', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='poll', serialize=False, to='topics.cluster')),
                ('at', models.FloatField(null=True)),
                ('tried_at', models.FloatField(default=0)),
                ('asked_at', models.FloatField(default=0)),
                ('sampled_at', models.FloatField(default=0)),
                ('partial', models.BooleanField(default=False)),
                ('problem', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='Progress',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('packed', models.TextField()),
                ('active', models.BooleanField()),
                ('status', models.CharField(choices=[('caught_up', 'Caught up'), ('keeping_up', 'Keeping up'), ('falling_behind', 'Falling behind'), ('stalled', 'Stalled'), ('stopped', 'Stopped'), ('unknown', 'Unknown')], max_length=16)),
                ('lag', models.BigIntegerField(null=True)),
                ('consume_rate', models.FloatField(null=True)),
                ('oldest_unread', models.FloatField(null=True)),
                ('estimated', models.BooleanField()),
                ('incomplete', models.BooleanField()),
                ('risk', models.CharField(blank=True, choices=[('soon', 'Retention will soon delete unread records'), ('lost', 'Retention has deleted unread records')], max_length=8)),
                ('moved_at', models.BigIntegerField(null=True)),
            ],
            options={
                'verbose_name': 'consumer progress',
            },
        ),
        migrations.CreateModel(
            name='Sample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.BigIntegerField()),
                ('tier', models.SmallIntegerField()),
                ('produced', models.BigIntegerField()),
                ('consumed', models.BigIntegerField(null=True)),
                ('lag', models.BigIntegerField(null=True)),
            ],
        ),
    ]

import django.utils.timezone
import django_fsm
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Reassignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('kind', models.CharField(choices=[('plan', 'Move replicas'), ('rollback', 'Roll back'), ('switch', 'Switch a leader'), ('vacate', 'Move leadership off a broker'), ('restore', 'Restore preferred leaders')], max_length=16, verbose_name='kind')),
                ('state', django_fsm.FSMField(choices=[('requested', 'Requested'), ('rejected', 'Rejected'), ('queued', 'Starting'), ('running', 'Running'), ('cancelling', 'Being cancelled'), ('done', 'Done'), ('cancelled', 'Cancelled'), ('failed', 'Failed')], default='queued', max_length=50, verbose_name='state')),
                ('reason', models.CharField(blank=True, max_length=1000, verbose_name='reason')),
                ('entries', models.JSONField()),
                ('topic_ids', models.JSONField()),
                ('synchronous', models.JSONField(blank=True, default=dict)),
                ('throttle', models.PositiveBigIntegerField(default=0, verbose_name='throttle')),
                ('submitted', models.BooleanField(default=False)),
                ('partitions', models.PositiveIntegerField(verbose_name='partitions')),
                ('partitions_done', models.PositiveIntegerField(default=0)),
                ('bytes_total', models.PositiveBigIntegerField(blank=True, null=True)),
                ('bytes_moved', models.PositiveBigIntegerField(blank=True, null=True)),
                ('seconds_left', models.PositiveBigIntegerField(blank=True, null=True)),
                ('mark', models.JSONField(blank=True, null=True)),
                ('doubted_at', models.FloatField(blank=True, null=True)),
                ('problem', models.TextField(blank=True, verbose_name='problem')),
                ('failure', models.TextField(blank=True)),
                ('note', models.TextField(blank=True)),
                ('started_at', models.DateTimeField(blank=True, null=True)),
                ('ended_at', models.DateTimeField(blank=True, null=True, verbose_name='ended')),
            ],
            options={
                'verbose_name': 'reassignment',
                'verbose_name_plural': 'reassignments',
                'ordering': ['-id'],
            },
        ),
    ]

import django.db.models.deletion
import django.utils.timezone
import django_fsm
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('topics', '0002_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Throttles',
            fields=[
                ('cluster', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='+', serialize=False, to='topics.cluster')),
                ('ledger', models.JSONField()),
            ],
        ),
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
                ('actor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('cluster', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reassignments', to='topics.cluster')),
                ('request', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reassignment', to='approvals.request')),
                ('topic', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reassignments', to='topics.topic')),
                ('undoes', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='rollbacks', to='reassignment.reassignment')),
            ],
            options={
                'verbose_name': 'reassignment',
                'verbose_name_plural': 'reassignments',
                'ordering': ['-id'],
                'indexes': [models.Index(fields=['state'], name='reassignmen_state_858a2a_idx')],
            },
        ),
    ]

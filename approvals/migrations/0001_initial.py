import django.utils.timezone
import django_fsm
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.CharField(max_length=1000)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Notification',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('event', models.CharField(choices=[('to_decide', 'Waiting for your decision'), ('reminder', 'Still waiting for your decision'), ('commented', 'A comment on a request'), ('approved', 'Your request was approved'), ('rejected', 'Your request was rejected'), ('cancelled', 'Your request was cancelled'), ('listed', 'Listed in the marketplace'), ('delisted', 'Delisted from the marketplace'), ('still_allowed', 'Access has ended, but an ACL outside the portal still allows it'), ('handed_over', 'A topic was handed over to your workspace'), ('rotated', 'Your workspace has a new Kafka credential'), ('to_list', 'Awaiting listing'), ('access_ended', 'Access has ended'), ('expiring', 'Access expires soon'), ('subscribed', 'A new subscription to your topic'), ('fields_changed', "A topic's fields have changed"), ('deprecated', 'An asset is deprecated'), ('reprieved', 'An asset is no longer deprecated'), ('relay_halted', 'A relay has stopped'), ('relay_missed', 'A relay has missed records'), ('stopped', 'Reads or writes are stopped'), ('resumed', 'Reads or writes are resumed'), ('move_ended', 'A reassignment has ended'), ('admin_added', 'An admin gave someone a role in your workspace'), ('sync_failed', 'A change could not be made on Kafka'), ('drift', 'Changed by hand on Kafka'), ('alert_started', 'An alert has started'), ('alert_ended', 'An alert has ended'), ('cluster_down', "A cluster can't be reached")], max_length=32)),
                ('subject', models.CharField(max_length=400)),
                ('detail', models.TextField(blank=True)),
                ('url', models.CharField(max_length=200)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('read_at', models.DateTimeField(blank=True, null=True)),
                ('to_mail', models.BooleanField(default=False)),
            ],
            options={
                'verbose_name': 'notification',
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Request',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('kind', models.CharField(max_length=32, verbose_name='kind')),
                ('key', models.CharField(editable=False, max_length=400)),
                ('subject', models.CharField(max_length=400, verbose_name='subject')),
                ('state', django_fsm.FSMField(choices=[('pending', 'Pending'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('cancelled', 'Cancelled')], default='pending', max_length=50, verbose_name='state')),
                ('reminded_at', models.DateTimeField(blank=True, null=True)),
                ('reason', models.CharField(blank=True, max_length=1000, verbose_name='reason')),
                ('decided_at', models.DateTimeField(blank=True, null=True, verbose_name='decided')),
                ('comment', models.CharField(blank=True, max_length=1000, verbose_name='comment')),
            ],
            options={
                'verbose_name': 'request',
                'verbose_name_plural': 'requests',
                'ordering': ['-id'],
            },
        ),
    ]

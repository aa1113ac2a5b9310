from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('approvals', '0002_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='notification',
            name='event',
            field=models.CharField(choices=[('to_decide', 'Waiting for your decision'), ('reminder', 'Still waiting for your decision'), ('commented', 'A comment on a request'), ('approved', 'Your request was approved'), ('rejected', 'Your request was rejected'), ('cancelled', 'Your request was cancelled'), ('listed', 'Listed in the marketplace'), ('delisted', 'Delisted from the marketplace'), ('still_allowed', 'Access has ended, but an ACL outside the portal still allows it'), ('handed_over', 'A topic was handed over to your workspace'), ('rotated', 'Your workspace has a new Kafka credential'), ('to_list', 'Awaiting listing'), ('access_ended', 'Access has ended'), ('expiring', 'Access expires soon'), ('subscribed', 'A new subscription to your topic'), ('fields_changed', "A topic's fields have changed"), ('deprecated', 'An asset is deprecated'), ('reprieved', 'An asset is no longer deprecated'), ('relay_halted', 'A relay has stopped'), ('relay_missed', 'A relay has missed records'), ('stopped', 'Reads or writes are stopped'), ('resumed', 'Reads or writes are resumed'), ('move_ended', 'A reassignment has ended'), ('admin_added', 'An admin gave someone a role in your workspace'), ('sync_failed', 'A change could not be made on Kafka'), ('drift', 'Changed by hand on Kafka'), ('alert_started', 'An alert has started'), ('alert_ended', 'An alert has ended'), ('cluster_down', "A cluster can't be reached")], max_length=32),
        ),
    ]

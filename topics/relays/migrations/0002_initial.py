import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('relays', '0001_initial'),
        ('topics', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='allowedhost',
            name='workspace',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='relay',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='relays', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='relay',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='relays', to='topics.topic', verbose_name='source topic'),
        ),
        migrations.AddField(
            model_name='relay',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='relays', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='deadletter',
            name='relay',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='letters', to='relays.relay'),
        ),
        migrations.AddField(
            model_name='route',
            name='destination',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='incoming_routes', to='topics.topic'),
        ),
        migrations.AddField(
            model_name='route',
            name='relay',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='routes', to='relays.relay'),
        ),
        migrations.AddConstraint(
            model_name='relay',
            constraint=models.UniqueConstraint(fields=('workspace', 'name'), name='one_relay_per_name'),
        ),
        migrations.AddConstraint(
            model_name='relay',
            constraint=models.UniqueConstraint(fields=('source', 'group'), name='one_relay_per_group_and_topic'),
        ),
        migrations.AddIndex(
            model_name='deadletter',
            index=models.Index(fields=['relay', 'retry', 'size'], name='relays_dead_relay_i_ea7936_idx'),
        ),
        migrations.AddConstraint(
            model_name='deadletter',
            constraint=models.UniqueConstraint(fields=('relay', 'partition', 'offset'), name='one_letter_per_record'),
        ),
    ]

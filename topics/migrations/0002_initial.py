import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('topics', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='credential',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='credentials', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='endpoint',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='endpoints', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='grant',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='grants', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='grant',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='grants', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='topic',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='topics', to='topics.cluster', verbose_name='cluster'),
        ),
        migrations.AddField(
            model_name='topic',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='topics', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='grant',
            name='topic',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='grants', to='topics.topic', verbose_name='topic'),
        ),
        migrations.AddIndex(
            model_name='credential',
            index=models.Index(fields=['cluster', 'sync'], name='credential_by_sync'),
        ),
        migrations.AddConstraint(
            model_name='credential',
            constraint=models.UniqueConstraint(fields=('cluster', 'username'), name='one_owner_per_kafka_user'),
        ),
        migrations.AddConstraint(
            model_name='endpoint',
            constraint=models.UniqueConstraint(fields=('cluster', 'slug'), name='one_endpoint_per_name'),
        ),
        migrations.AddIndex(
            model_name='topic',
            index=models.Index(fields=['cluster', 'sync'], name='topic_by_sync'),
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(condition=models.Q(('state__in', ('requested', 'creating', 'active', 'deleting'))), fields=('cluster', 'name_key'), name='one_topic_per_name'),
        ),
        migrations.AddIndex(
            model_name='grant',
            index=models.Index(fields=['cluster', 'sync'], name='grant_by_sync'),
        ),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('topics', '0001_initial'),
        ('workspaces', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='adoption',
            name='actor',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='platform admin'),
        ),
        migrations.AddField(
            model_name='applicationprefix',
            name='request',
            field=models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='prefix', to='approvals.request'),
        ),
        migrations.AddField(
            model_name='applicationprefix',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='prefixes', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='cluster',
            name='organizations',
            field=models.ManyToManyField(blank=True, related_name='+', to='workspaces.organization', verbose_name='organizations'),
        ),
        migrations.AddField(
            model_name='applicationprefix',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='prefixes', to='topics.cluster', verbose_name='cluster'),
        ),
        migrations.AddField(
            model_name='adoption',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='adoptions', to='topics.cluster', verbose_name='cluster'),
        ),
        migrations.AddField(
            model_name='credential',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='credentials', to='topics.cluster', verbose_name='cluster'),
        ),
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
            name='approved_by',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='approved by'),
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
            model_name='groupclaim',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='group_claims', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='groupclaim',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='group_claims', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='proposal',
            name='party',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='proposals', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='proposal',
            name='request',
            field=models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='proposal', to='approvals.request'),
        ),
        migrations.AddField(
            model_name='quota',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='quotas', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='quota',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='quotas', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='stop',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='stops', to='topics.cluster', verbose_name='cluster'),
        ),
        migrations.AddField(
            model_name='stop',
            name='workspace',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='tag',
            name='organization',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='workspaces.organization'),
        ),
        migrations.AddField(
            model_name='topic',
            name='adoption',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='topics', to='topics.adoption'),
        ),
        migrations.AddField(
            model_name='topic',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='topics', to='topics.cluster', verbose_name='cluster'),
        ),
        migrations.AddField(
            model_name='topic',
            name='owners',
            field=models.ManyToManyField(blank=True, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='owners'),
        ),
        migrations.AddField(
            model_name='topic',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='topics', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='stop',
            name='topic',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='stops', to='topics.topic', verbose_name='topic'),
        ),
        migrations.AddField(
            model_name='proposal',
            name='topic',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='proposals', to='topics.topic'),
        ),
        migrations.AddField(
            model_name='grant',
            name='topic',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='grants', to='topics.topic', verbose_name='topic'),
        ),
        migrations.AddField(
            model_name='attachment',
            name='topic',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='topics.topic'),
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
        migrations.AddConstraint(
            model_name='groupclaim',
            constraint=models.UniqueConstraint(fields=('cluster', 'name'), name='one_owner_per_group'),
        ),
        migrations.AddConstraint(
            model_name='quota',
            constraint=models.UniqueConstraint(fields=('cluster', 'workspace'), name='one_quota_per_workspace'),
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
            model_name='stop',
            index=models.Index(fields=['cluster', 'sync'], name='stop_by_sync'),
        ),
        migrations.AddIndex(
            model_name='grant',
            index=models.Index(fields=['cluster', 'sync'], name='grant_by_sync'),
        ),
    ]

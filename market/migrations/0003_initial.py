import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('market', '0002_initial'),
        ('topics', '0001_initial'),
        ('workspaces', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='sourcemanager',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)s_roles', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='subscription',
            name='asset',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='subscriptions', to='market.asset', verbose_name='asset'),
        ),
        migrations.AddField(
            model_name='subscription',
            name='grant',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='subscription', to='topics.grant'),
        ),
        migrations.AddField(
            model_name='subscription',
            name='request',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='subscription', to='approvals.request'),
        ),
        migrations.AddField(
            model_name='subscription',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='subscriptions', to='workspaces.workspace', verbose_name='workspace'),
        ),
        migrations.AddField(
            model_name='renewal',
            name='subscription',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='renewals', to='market.subscription'),
        ),
        migrations.AddIndex(
            model_name='asset',
            index=models.Index(fields=['state', '-listed_at'], name='market_asse_state_00bb7e_idx'),
        ),
        migrations.AddConstraint(
            model_name='asset',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'unavailable'), _negated=True), fields=('topic',), name='one_asset_per_topic'),
        ),
        migrations.AddConstraint(
            model_name='sourcemanager',
            constraint=models.UniqueConstraint(fields=('scope', 'user'), name='one_role_per_sourcemanager'),
        ),
        migrations.AddIndex(
            model_name='subscription',
            index=models.Index(fields=['asset', 'state'], name='market_subs_asset_i_b5b8fa_idx'),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('approvals', '0003_alter_notification_event'),
        ('market', '0003_initial'),
        ('topics', '0003_credential_changed_at_grant_changed_at_and_more'),
        ('workspaces', '0003_token_expires_at_token_name_user_deactivations'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='subscription',
            index=models.Index(fields=['asset', 'state'], name='market_subs_asset_i_b5b8fa_idx'),
        ),
    ]

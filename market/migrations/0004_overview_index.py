from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('approvals', '0002_initial'),
        ('market', '0003_initial'),
        ('topics', '0002_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='subscription',
            name='market_subs_asset_i_b5b8fa_idx',
        ),
        migrations.AddIndex(
            model_name='subscription',
            index=models.Index(fields=['asset', 'state', 'request', 'expires_at'], name='market_subs_asset_i_89ec17_idx'),
        ),
    ]

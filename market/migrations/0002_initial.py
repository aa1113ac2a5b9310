import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0001_initial'),
        ('market', '0001_initial'),
        ('topics', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='asset',
            name='topic',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assets', to='topics.topic', verbose_name='topic'),
        ),
        migrations.AddField(
            model_name='asset',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assets', to='market.assetsource', verbose_name='source'),
        ),
        migrations.AddField(
            model_name='renewal',
            name='request',
            field=models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='renewal', to='approvals.request'),
        ),
        migrations.AddField(
            model_name='sourcemanager',
            name='scope',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='market.assetsource'),
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('progress', '0002_initial'),
        ('topics', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='alert',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='alerts', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='group',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='group',
            name='workspace',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='log',
            name='application',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='workspaces.workspace'),
        ),
        migrations.AddField(
            model_name='log',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='log',
            name='topic',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='logs', to='topics.topic'),
        ),
        migrations.AddField(
            model_name='progress',
            name='group',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='progress.group'),
        ),
        migrations.AddField(
            model_name='progress',
            name='log',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='progress.log'),
        ),
        migrations.AddField(
            model_name='sample',
            name='log',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='progress.log'),
        ),
        migrations.AddField(
            model_name='sample',
            name='progress',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='progress.progress'),
        ),
        migrations.AddConstraint(
            model_name='group',
            constraint=models.UniqueConstraint(fields=('cluster', 'name'), name='one_group_per_name'),
        ),
        migrations.AddConstraint(
            model_name='log',
            constraint=models.UniqueConstraint(fields=('cluster', 'name'), name='one_log_per_name'),
        ),
        migrations.AddConstraint(
            model_name='progress',
            constraint=models.UniqueConstraint(fields=('group', 'log'), name='one_row_per_group_and_topic'),
        ),
        migrations.AddIndex(
            model_name='sample',
            index=models.Index(fields=['tier', 'at'], name='progress_sa_tier_27473b_idx'),
        ),
    ]

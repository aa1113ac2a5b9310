import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('reassignment', '0002_initial'),
        ('topics', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='reassignment',
            name='actor',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='reassignment',
            name='cluster',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reassignments', to='topics.cluster'),
        ),
        migrations.AddField(
            model_name='reassignment',
            name='request',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reassignment', to='approvals.request'),
        ),
        migrations.AddField(
            model_name='reassignment',
            name='topic',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reassignments', to='topics.topic'),
        ),
        migrations.AddField(
            model_name='reassignment',
            name='undoes',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='rollbacks', to='reassignment.reassignment'),
        ),
        migrations.AddIndex(
            model_name='reassignment',
            index=models.Index(fields=['state'], name='reassignmen_state_858a2a_idx'),
        ),
    ]

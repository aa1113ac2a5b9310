import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('relays', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='relay',
            name='secret_made_at',
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]

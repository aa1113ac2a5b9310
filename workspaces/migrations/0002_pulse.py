from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Pulse',
            fields=[
                ('role', models.CharField(choices=[('beat', 'scheduler'), ('apply', 'worker for the queue “apply”'), ('background', 'worker for the queue “background”'), ('relay', 'relay process')], max_length=16, primary_key=True, serialize=False)),
                ('at', models.DateTimeField()),
            ],
        ),
    ]

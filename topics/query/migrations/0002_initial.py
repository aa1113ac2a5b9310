import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('query', '0001_initial'),
        ('topics', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Schema',
            fields=[
                ('topic', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='schema', serialize=False, to='topics.topic')),
                ('origin', models.CharField(blank=True, choices=[('owner', "From the owner's JSON Schema"), ('registry', 'From the Schema Registry')], max_length=16)),
                ('is_avro', models.BooleanField(default=False)),
                ('text', models.TextField(blank=True)),
                ('flat', models.JSONField(default=list)),
                ('example', models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name='definitions',
            name='topic',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='topics.topic'),
        ),
    ]

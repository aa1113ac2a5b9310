import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import django_fsm
import topics.relays.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='DeadLetter',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('partition', models.IntegerField()),
                ('offset', models.BigIntegerField()),
                ('reason', models.TextField()),
                ('served', models.JSONField(default=list)),
                ('retry', models.BooleanField(default=False)),
                ('size', models.PositiveIntegerField()),
                ('timestamp', models.BigIntegerField()),
                ('headers', models.JSONField(default=list)),
                ('key', models.BinaryField(null=True)),
                ('value', models.BinaryField(null=True)),
            ],
            options={
                'verbose_name': 'dead letter',
            },
        ),
        migrations.CreateModel(
            name='Relay',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('kind', models.CharField(choices=[('forward', 'Forwarding'), ('push', 'HTTP push')], max_length=8, verbose_name='kind')),
                ('name', models.CharField(max_length=249, validators=[django.core.validators.RegexValidator('\\A[A-Za-z0-9][A-Za-z0-9_-]{2,}\\Z', 'Use 3 to 249 letters, digits, “_” and “-”, and start with a letter or digit.')], verbose_name='name')),
                ('state', django_fsm.FSMField(choices=[('stopped', 'Stopped'), ('running', 'Running'), ('paused', 'Paused')], default='stopped', max_length=50, verbose_name='state')),
                ('problem', models.TextField(blank=True, verbose_name='reason')),
                ('revision', models.PositiveIntegerField(default=1)),
                ('token', models.CharField(default=topics.relays.models._token, max_length=16)),
                ('group', models.CharField(max_length=255, verbose_name='consumer group')),
                ('start_from', models.CharField(default='latest', max_length=40)),
                ('positions', models.JSONField(blank=True, null=True)),
                ('max_bytes', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(104857600)])),
                ('order', models.CharField(choices=[('key', 'In order for each key'), ('partition', 'In order for each partition')], default='key', max_length=16)),
                ('batch_size', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)])),
                ('concurrency', models.PositiveIntegerField(default=100, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(500)])),
                ('rate_limit', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
                ('timeout', models.PositiveIntegerField(default=30, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(600)])),
                ('as_agent', models.BooleanField(default=False)),
                ('sealed_secret', models.TextField(blank=True, editable=False)),
                ('secret_made_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('read', models.PositiveBigIntegerField(default=0)),
                ('delivered', models.PositiveBigIntegerField(default=0)),
                ('unmatched', models.PositiveBigIntegerField(default=0)),
                ('missed', models.PositiveBigIntegerField(default=0)),
                ('last_error', models.TextField(blank=True, verbose_name='last error')),
                ('last_error_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'verbose_name': 'relay',
                'verbose_name_plural': 'relays',
            },
        ),
        migrations.CreateModel(
            name='Route',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(blank=True, max_length=2000)),
                ('event', models.CharField(blank=True, max_length=500)),
                ('rules', models.JSONField(default=list)),
                ('header_names', models.JSONField(default=list)),
                ('sealed_headers', models.TextField(blank=True, editable=False)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='AllowedHost',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('host', models.CharField(max_length=255, verbose_name='host or range')),
                ('state', django_fsm.FSMField(choices=[('requested', 'Requested'), ('active', 'Allowed'), ('ended', 'Ended')], default='requested', max_length=50, verbose_name='state')),
                ('request', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='allowed_host', to='approvals.request')),
            ],
            options={
                'verbose_name': 'push host',
                'verbose_name_plural': 'push hosts',
            },
        ),
    ]

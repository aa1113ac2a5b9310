import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import django_fsm
import topics.models.topic
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Cluster',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('slug', models.CharField(error_messages={'unique': 'This ID is taken.'}, max_length=63, unique=True, validators=[django.core.validators.RegexValidator('\\A[a-z0-9][a-z0-9_-]*\\Z', 'Use lower-case letters, digits, “-” and “_”, and start with a letter or digit.')], verbose_name='ID')),
                ('name', models.CharField(max_length=120, verbose_name='name')),
                ('description', models.CharField(blank=True, max_length=4000, verbose_name='description')),
                ('bootstrap_servers', models.CharField(max_length=2000, verbose_name='bootstrap servers')),
                ('security_protocol', models.CharField(choices=[('SASL_SSL', 'SASL with TLS (SASL_SSL)'), ('SASL_PLAINTEXT', 'SASL without TLS (SASL_PLAINTEXT)')], max_length=16, verbose_name='security protocol')),
                ('sasl_mechanism', models.CharField(choices=[('SCRAM-SHA-512', 'SCRAM-SHA-512'), ('SCRAM-SHA-256', 'SCRAM-SHA-256')], max_length=16, verbose_name='SASL mechanism')),
                ('ca_certificate', models.TextField(blank=True, verbose_name='CA certificate')),
                ('username', models.CharField(max_length=255, verbose_name='user name')),
                ('sealed_password', models.TextField(editable=False)),
                ('is_default', models.BooleanField(default=False, verbose_name='default cluster')),
                ('kafka_id', models.CharField(blank=True, max_length=64, unique=True, verbose_name='cluster ID')),
                ('brokers', models.PositiveIntegerField(default=1, verbose_name='brokers')),
                ('default_replicas', models.PositiveIntegerField(default=1, verbose_name='default replicas')),
                ('problem', models.TextField(blank=True, verbose_name='problem')),
                ('min_partitions', models.PositiveIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='fewest partitions')),
                ('max_partitions', models.PositiveIntegerField(default=20, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='most partitions')),
                ('min_retention_hours', models.PositiveIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='shortest retention (hours)')),
                ('max_retention_hours', models.PositiveIntegerField(blank=True, default=168, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='longest retention (hours)')),
            ],
            options={
                'verbose_name': 'cluster',
                'verbose_name_plural': 'clusters',
                'ordering': ['-is_default', 'slug'],
            },
        ),
        migrations.CreateModel(
            name='Endpoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('bootstrap_servers', models.CharField(max_length=2000, verbose_name='bootstrap servers')),
                ('security_protocol', models.CharField(choices=[('SASL_SSL', 'SASL with TLS (SASL_SSL)'), ('SASL_PLAINTEXT', 'SASL without TLS (SASL_PLAINTEXT)')], max_length=16, verbose_name='security protocol')),
                ('sasl_mechanism', models.CharField(choices=[('SCRAM-SHA-512', 'SCRAM-SHA-512'), ('SCRAM-SHA-256', 'SCRAM-SHA-256')], max_length=16, verbose_name='SASL mechanism')),
                ('ca_certificate', models.TextField(blank=True, verbose_name='CA certificate')),
                ('slug', models.SlugField(max_length=63, verbose_name='name')),
            ],
            options={
                'verbose_name': 'endpoint',
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Grant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('sync', models.CharField(choices=[('pending', 'Not live yet'), ('live', 'Live'), ('failed', 'Failed')], default='pending', max_length=8, verbose_name='on Kafka')),
                ('sync_error', models.TextField(blank=True, verbose_name='reason')),
                ('revision', models.PositiveIntegerField(default=1)),
                ('kind', models.CharField(choices=[('own', 'Owner'), ('share', 'Shared'), ('subscription', 'Subscription')], max_length=16, verbose_name='kind')),
                ('permission', models.CharField(choices=[('both', 'Produce and consume'), ('consume', 'Consume'), ('produce', 'Produce')], max_length=8, verbose_name='permission')),
                ('ended_at', models.DateTimeField(blank=True, null=True, verbose_name='ended')),
            ],
            options={
                'verbose_name': 'grant',
                'verbose_name_plural': 'grants',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Topic',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('sync', models.CharField(choices=[('pending', 'Not live yet'), ('live', 'Live'), ('failed', 'Failed')], default='pending', max_length=8, verbose_name='on Kafka')),
                ('sync_error', models.TextField(blank=True, verbose_name='reason')),
                ('revision', models.PositiveIntegerField(default=1)),
                ('name', models.CharField(max_length=249, verbose_name='name')),
                ('name_key', models.CharField(editable=False, max_length=249)),
                ('description', models.CharField(blank=True, max_length=4000, verbose_name='description')),
                ('state', django_fsm.FSMField(choices=[('requested', 'Requested'), ('rejected', 'Rejected'), ('creating', 'Being created'), ('active', 'Active'), ('failed', 'Failed'), ('deleting', 'Being deleted'), ('deleted', 'Deleted')], default='creating', max_length=50, verbose_name='state')),
                ('partitions', models.PositiveIntegerField(verbose_name='partitions')),
                ('replicas', models.PositiveIntegerField(verbose_name='replicas')),
                ('config', models.JSONField(blank=True, default=dict, verbose_name='configuration')),
                ('kafka_id', models.UUIDField(blank=True, null=True, verbose_name='Kafka topic ID')),
                ('marker', models.PositiveIntegerField(default=topics.models.topic._marker, editable=False)),
                ('unwritten', models.JSONField(blank=True, default=list)),
                ('drift', models.JSONField(blank=True, default=dict)),
                ('missing', models.BooleanField(default=False)),
            ],
            options={
                'verbose_name': 'topic',
                'verbose_name_plural': 'topics',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Credential',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('sync', models.CharField(choices=[('pending', 'Not live yet'), ('live', 'Live'), ('failed', 'Failed')], default='pending', max_length=8, verbose_name='on Kafka')),
                ('sync_error', models.TextField(blank=True, verbose_name='reason')),
                ('revision', models.PositiveIntegerField(default=1)),
                ('username', models.CharField(max_length=255, verbose_name='Kafka user')),
                ('sealed_password', models.TextField(editable=False)),
                ('state', django_fsm.FSMField(choices=[('new', 'Being created'), ('ready', 'Ready'), ('refused', 'Refused')], default='new', max_length=50, verbose_name='state')),
                ('ledger', models.JSONField(blank=True, default=list, editable=False)),
                ('cluster', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='credentials', to='topics.cluster', verbose_name='cluster')),
            ],
            options={
                'verbose_name': 'credential',
                'verbose_name_plural': 'credentials',
                'abstract': False,
            },
        ),
    ]

import django.core.serializers.json
import django.core.validators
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
            name='Adoption',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('state', django_fsm.FSMField(choices=[('preview', 'Preview'), ('running', 'Running'), ('done', 'Adopted'), ('failed', 'Failed')], default='preview', max_length=50, verbose_name='state')),
                ('rules', models.JSONField(default=dict)),
                ('preview', models.JSONField(default=dict)),
                ('problem', models.TextField(blank=True, verbose_name='problem')),
            ],
            options={
                'verbose_name': 'adoption',
                'verbose_name_plural': 'adoptions',
            },
        ),
        migrations.CreateModel(
            name='ApplicationPrefix',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('prefix', models.CharField(max_length=200, verbose_name='prefix')),
                ('state', django_fsm.FSMField(choices=[('requested', 'Requested'), ('approved', 'Being checked'), ('active', 'Active'), ('rejected', 'Rejected'), ('failed', 'Failed'), ('ended', 'Ended')], default='requested', max_length=50, verbose_name='state')),
                ('problem', models.TextField(blank=True, verbose_name='problem')),
                ('topics', models.JSONField(blank=True, default=dict, verbose_name='topics')),
            ],
            options={
                'verbose_name': 'application prefix',
                'verbose_name_plural': 'application prefixes',
            },
        ),
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveIntegerField()),
                ('by_manager', models.BooleanField(default=False)),
                ('data', models.BinaryField()),
            ],
            options={
                'verbose_name': 'attachment',
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Cluster',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('slug', models.CharField(error_messages={'unique': 'This ID is taken.'}, max_length=63, unique=True, validators=[django.core.validators.RegexValidator('\\A[a-z0-9][a-z0-9_-]*\\Z', 'Use lower-case letters, digits, “-” and “_”, and start with a letter or digit.')], verbose_name='ID')),
                ('name', models.CharField(max_length=120, verbose_name='name')),
                ('description', models.CharField(blank=True, max_length=4000, verbose_name='description')),
                ('bootstrap_servers', models.CharField(max_length=2000, verbose_name='bootstrap servers')),
                ('security_protocol', models.CharField(choices=[('SASL_SSL', 'SASL with TLS (SASL_SSL)'), ('SASL_PLAINTEXT', 'SASL without TLS (SASL_PLAINTEXT)'), ('SSL', 'Client certificates (SSL)')], max_length=16, verbose_name='security protocol')),
                ('sasl_mechanism', models.CharField(blank=True, choices=[('SCRAM-SHA-512', 'SCRAM-SHA-512'), ('SCRAM-SHA-256', 'SCRAM-SHA-256'), ('PLAIN', 'PLAIN')], max_length=16, verbose_name='SASL mechanism')),
                ('ca_certificate', models.TextField(blank=True, verbose_name='CA certificate')),
                ('min_partitions', models.PositiveIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='fewest partitions')),
                ('max_partitions', models.PositiveIntegerField(default=20, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='most partitions')),
                ('min_replicas', models.PositiveIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='fewest replicas')),
                ('min_retention_hours', models.PositiveIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='shortest retention (hours)')),
                ('max_retention_hours', models.PositiveIntegerField(blank=True, default=168, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='longest retention (hours)')),
                ('max_message_bytes', models.PositiveIntegerField(default=104857600, validators=[django.core.validators.MinValueValidator(1024)], verbose_name='largest message (bytes)')),
                ('partition_budget', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='partitions per workspace')),
                ('name_pattern', models.CharField(blank=True, max_length=300, verbose_name='name pattern')),
                ('required_prefix', models.CharField(blank=True, max_length=100, verbose_name='required prefix')),
                ('config_keys', models.JSONField(blank=True, default=list, verbose_name='permitted config keys')),
                ('required_fields', models.JSONField(blank=True, default=list, verbose_name='required fields')),
                ('needs_approval', models.JSONField(blank=True, default=list, verbose_name='needs approval')),
                ('owners_only', models.BooleanField(default=False, verbose_name='only owners see secrets and messages')),
                ('produce_quota', models.PositiveBigIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1125899906842624)], verbose_name='produce quota (bytes/s)')),
                ('consume_quota', models.PositiveBigIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1125899906842624)], verbose_name='consume quota (bytes/s)')),
                ('username', models.CharField(blank=True, max_length=255, verbose_name='user name')),
                ('sealed_password', models.TextField(editable=False)),
                ('is_default', models.BooleanField(default=False, verbose_name='default cluster')),
                ('external_users', models.BooleanField(default=False, verbose_name='users are made elsewhere')),
                ('observe_only', models.BooleanField(default=False, verbose_name='observe only')),
                ('restricted', models.BooleanField(default=False)),
                ('kafka_id', models.CharField(blank=True, max_length=64, unique=True, verbose_name='cluster ID')),
                ('brokers', models.PositiveIntegerField(default=1, verbose_name='brokers')),
                ('default_replicas', models.PositiveIntegerField(default=1, verbose_name='default replicas')),
                ('matches_cidr', models.BooleanField(default=False, verbose_name='matches address ranges')),
                ('other_topics', models.PositiveIntegerField(default=0)),
                ('other_partitions', models.PositiveIntegerField(default=0)),
                ('version', models.CharField(blank=True, max_length=16, verbose_name='Kafka version')),
                ('registry_url', models.CharField(blank=True, max_length=500, verbose_name='Schema Registry')),
                ('registry_username', models.CharField(blank=True, max_length=255)),
                ('sealed_registry_password', models.TextField(blank=True, editable=False)),
                ('restored', models.BooleanField(default=False)),
                ('denials', models.JSONField(blank=True, default=list, editable=False)),
                ('problem', models.TextField(blank=True, verbose_name='problem')),
            ],
            options={
                'verbose_name': 'cluster',
                'verbose_name_plural': 'clusters',
                'ordering': ['-is_default', 'slug'],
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
                ('origin', models.CharField(choices=[('portal', 'Made by the portal'), ('adopted', 'Adopted'), ('external', 'Made elsewhere')], default='portal', max_length=16, verbose_name='origin')),
                ('sealed_password', models.TextField(blank=True, editable=False)),
                ('retire_at', models.DateTimeField(blank=True, db_index=True, null=True, verbose_name='retires')),
                ('was_live', models.BooleanField(default=False)),
                ('suspect', models.BooleanField(default=False)),
                ('quota', models.JSONField(blank=True, default=dict)),
                ('state', django_fsm.FSMField(choices=[('new', 'Being created'), ('ready', 'Ready'), ('refused', 'Refused'), ('retiring', 'Being retired'), ('retired', 'Retired')], default='new', max_length=50, verbose_name='state')),
                ('ledger', models.JSONField(blank=True, default=list, editable=False)),
            ],
            options={
                'verbose_name': 'credential',
                'verbose_name_plural': 'credentials',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Endpoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('bootstrap_servers', models.CharField(max_length=2000, verbose_name='bootstrap servers')),
                ('security_protocol', models.CharField(choices=[('SASL_SSL', 'SASL with TLS (SASL_SSL)'), ('SASL_PLAINTEXT', 'SASL without TLS (SASL_PLAINTEXT)'), ('SSL', 'Client certificates (SSL)')], max_length=16, verbose_name='security protocol')),
                ('sasl_mechanism', models.CharField(blank=True, choices=[('SCRAM-SHA-512', 'SCRAM-SHA-512'), ('SCRAM-SHA-256', 'SCRAM-SHA-256'), ('PLAIN', 'PLAIN')], max_length=16, verbose_name='SASL mechanism')),
                ('ca_certificate', models.TextField(blank=True, verbose_name='CA certificate')),
                ('slug', models.SlugField(max_length=63, verbose_name='name')),
                ('kind', models.CharField(choices=[('internal', 'Internal'), ('external', 'External'), ('gateway', 'Gateway')], default='internal', max_length=16, verbose_name='kind')),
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
                ('ips', models.JSONField(blank=True, default=list, verbose_name='IP list')),
                ('groups', models.JSONField(blank=True, default=list, verbose_name='named consumer groups')),
                ('still_allowed_by', models.JSONField(blank=True, default=list, verbose_name='still allowed by')),
                ('expires_at', models.DateTimeField(blank=True, db_index=True, null=True, verbose_name='expires')),
                ('reminded', models.BooleanField(default=False)),
                ('last_read_at', models.DateTimeField(blank=True, null=True, verbose_name='last read')),
                ('ended_at', models.DateTimeField(blank=True, null=True, verbose_name='ended')),
            ],
            options={
                'verbose_name': 'grant',
                'verbose_name_plural': 'grants',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='GroupClaim',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('head', models.CharField(db_index=True, max_length=255)),
                ('verified', models.BooleanField(default=False)),
                ('adopted', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('terms', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
            ],
        ),
        migrations.CreateModel(
            name='Quota',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('produce', models.PositiveBigIntegerField(blank=True, null=True)),
                ('consume', models.PositiveBigIntegerField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Stop',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('sync', models.CharField(choices=[('pending', 'Not live yet'), ('live', 'Live'), ('failed', 'Failed')], default='pending', max_length=8, verbose_name='on Kafka')),
                ('sync_error', models.TextField(blank=True, verbose_name='reason')),
                ('revision', models.PositiveIntegerField(default=1)),
                ('what', models.CharField(choices=[('reads', 'Reads'), ('writes', 'Writes')], max_length=8, verbose_name='what')),
                ('reason', models.CharField(max_length=1000, verbose_name='reason')),
                ('ended_at', models.DateTimeField(blank=True, null=True, verbose_name='ended')),
            ],
            options={
                'verbose_name': 'stop',
                'verbose_name_plural': 'stops',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=40)),
                ('key', models.CharField(db_index=True, max_length=120)),
            ],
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
                ('tags', models.JSONField(blank=True, default=list, verbose_name='tags')),
                ('ordered', models.BooleanField(default=False, verbose_name='ordered')),
                ('daily_volume', models.CharField(blank=True, max_length=100, verbose_name='daily volume')),
                ('peak_rate', models.CharField(blank=True, max_length=100, verbose_name='peak rate')),
                ('kafka_id', models.UUIDField(blank=True, null=True, verbose_name='Kafka topic ID')),
                ('marker', models.PositiveIntegerField(default=topics.models.topic._marker, editable=False)),
                ('unwritten', models.JSONField(blank=True, default=list)),
                ('expanding', models.BooleanField(default=False)),
                ('drift', models.JSONField(blank=True, default=dict)),
                ('missing', models.BooleanField(default=False)),
            ],
            options={
                'verbose_name': 'topic',
                'verbose_name_plural': 'topics',
                'abstract': False,
            },
        ),
    ]

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import django_fsm
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Asset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('permission', models.CharField(choices=[('both', 'Produce and consume'), ('consume', 'Consume'), ('produce', 'Produce')], max_length=8, verbose_name='offered for')),
                ('description', models.CharField(blank=True, max_length=4000, verbose_name='description')),
                ('state', django_fsm.FSMField(choices=[('in_review', 'In review'), ('awaiting_listing', 'Awaiting listing'), ('listed', 'Listed'), ('delisted', 'Delisted'), ('unavailable', 'Unavailable')], default='in_review', max_length=50, verbose_name='state')),
                ('require_review', models.BooleanField(default=False, verbose_name='publisher asks for review')),
                ('review_subscriptions', models.BooleanField(default=True, verbose_name='subscriptions need review')),
                ('approved_at', models.DateTimeField(blank=True, null=True, verbose_name='approved')),
                ('listed_at', models.DateTimeField(blank=True, null=True, verbose_name='listed')),
                ('tags', models.JSONField(blank=True, default=list, verbose_name='tags')),
                ('ends_at', models.DateTimeField(blank=True, db_index=True, null=True, verbose_name='ends')),
                ('end_notice', models.CharField(blank=True, max_length=1000)),
                ('reminded', models.BooleanField(default=False)),
                ('request', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='asset', to='approvals.request')),
                ('successor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='market.asset', verbose_name='successor')),
            ],
            options={
                'verbose_name': 'asset',
                'verbose_name_plural': 'assets',
            },
        ),
        migrations.CreateModel(
            name='AssetSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('slug', models.CharField(error_messages={'unique': 'This ID is taken.'}, max_length=63, unique=True, validators=[django.core.validators.RegexValidator('\\A[a-z0-9][a-z0-9_-]*\\Z', 'Use lower-case letters, digits, “-” and “_”, and start with a letter or digit.')], verbose_name='ID')),
                ('name', models.CharField(max_length=120, verbose_name='name')),
                ('description', models.CharField(blank=True, max_length=4000, verbose_name='description')),
                ('max_term_days', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3650)], verbose_name='longest term (days)')),
            ],
            options={
                'verbose_name': 'asset source',
                'verbose_name_plural': 'asset sources',
                'ordering': ['slug'],
                'permissions': [('manage_source', 'Manages it')],
            },
        ),
        migrations.CreateModel(
            name='Renewal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('expires_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='SourceManager',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('manager', 'Asset manager')], max_length=16, verbose_name='role')),
            ],
            options={
                'ordering': ['user__username'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Subscription',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('permission', models.CharField(choices=[('both', 'Produce and consume'), ('consume', 'Consume'), ('produce', 'Produce')], max_length=8, verbose_name='permission')),
                ('ips', models.JSONField(blank=True, default=list, verbose_name='IP list')),
                ('groups', models.JSONField(blank=True, default=list, verbose_name='named consumer groups')),
                ('expires_at', models.DateTimeField(blank=True, null=True, verbose_name='expires')),
                ('reason', models.CharField(max_length=1000, verbose_name='reason')),
                ('state', django_fsm.FSMField(choices=[('pending', 'Pending'), ('active', 'Active'), ('rejected', 'Rejected'), ('cancelled', 'Cancelled'), ('revoked', 'Revoked'), ('expired', 'Expired'), ('ended', 'Ended')], default='pending', max_length=50, verbose_name='state')),
                ('comment', models.CharField(blank=True, max_length=1000, verbose_name='why it ended')),
            ],
            options={
                'verbose_name': 'subscription',
                'verbose_name_plural': 'subscriptions',
            },
        ),
        migrations.CreateModel(
            name='Listing',
            fields=[
                ('asset', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='listing', serialize=False, to='market.asset')),
                ('listed_at', models.DateTimeField(db_index=True, null=True)),
                ('subscribers', models.PositiveIntegerField(default=0)),
                ('facets', models.TextField()),
                ('name', models.TextField()),
                ('tags', models.TextField()),
                ('fields', models.TextField()),
                ('words', models.TextField()),
            ],
        ),
    ]

from celery import shared_task

from approvals import mail, talk


@shared_task(name="approvals.mail")
def mail_task() -> None:
    mail.send_due()


@shared_task(name="approvals.remind")
def remind_task() -> None:
    talk.remind()

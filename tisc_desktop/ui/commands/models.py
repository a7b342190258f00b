"""Offer, download and choose the face models."""

from functools import partial

from tisc_desktop.errors import Cancelled, UserError
from tisc_desktop.jobs import models as model_jobs
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress
from tisc_desktop.ui.commands.command import Scope, command
from tisc_desktop.ui.commands.updates import update
from tisc_desktop.ui.dialogs.dialog import Question
from tisc_desktop.ui.dialogs.models import BENEFIT, DOWNLOAD_SIZE, ModelsDialog

_BUILT_IN = "Using the built-in method, which splits a person into more groups; “Same Person?” joins them."


@command("Face &Models…")
def models(scope: Scope) -> None:
    ModelsDialog(scope.parent, scope.session.summary.models_choice, partial(_switch, scope))


def offer_once(scope: Scope) -> None:
    def decline() -> None:
        scope.notices.post(
            "models", _BUILT_IN, ("Get Better Models…", scope.context.actions["models"].trigger)
        )

    wanted = scope.session.summary.models_choice == "auto" and not model_jobs.downloaded()
    if wanted and not scope.context.number("models_offered", 0):
        scope.context.settings.setValue("models_offered", 1)
        offer = Question(
            scope.parent, "Get better results?", BENEFIT, f"Download ({DOWNLOAD_SIZE})", no="Not Now"
        )
        offer.accepted.connect(partial(_switch, scope, "auto"))
        offer.rejected.connect(decline)


def _switch(scope: Scope, choice: str) -> None:
    def switch(library: Library, progress: Progress) -> None:
        if choice == "auto" and not model_jobs.downloaded():
            model_jobs.download(progress)
        model_jobs.choose(library, choice)

    def carry_on(error: Exception) -> None:
        if not isinstance(error, UserError | Cancelled):
            scope.session.failed.emit(error)
            return
        cause = str(error) or "The download was cancelled."
        scope.notices.post("models", f"{cause} Still in use: {scope.session.summary.models}.")

    scope.notices.withdraw("models")
    worker = scope.context.library_worker
    scope.run(worker, "Getting the models", switch, lambda _: update(scope), otherwise=carry_on)

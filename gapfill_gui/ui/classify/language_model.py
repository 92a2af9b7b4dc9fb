"""Getting ESM-2 onto this computer, once the user has agreed to its size."""

from gapfill_gui.cath.sequence import domains as sequence_domains
from gapfill_gui.cath.sequence import esm_files
from gapfill_gui.ui.classify.topics import ClassifyTopic
from gapfill_gui.ui.runner import Job
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.workspace import Workspace

DOWNLOAD = f"Download ({esm_files.SIZE_MB} MB)"
FOLDER = "Choose a folder…"
_OFFER = (
    f"The ESM-2 language model needs one download of {esm_files.SIZE_MB} MB from huggingface.co, "
    f"or a folder that holds {esm_files.REPOSITORY}. It then works offline. Your sequences stay on "
    "this computer."
)


def once_ready(workspace: Workspace, then: Slot) -> None:
    """Call `then` when the model is here. Nothing is fetched before the user asks for it."""

    def obtain(title: str, job: Job) -> None:
        workspace.run(
            ClassifyTopic.LANGUAGE_MODEL,
            title,
            job,
            lambda _: then(),
            on_error=lambda message: workspace.messages.error(
                message, ClassifyTopic.LANGUAGE_MODEL, ways
            ),
        )

    def download() -> None:
        obtain("Downloading ESM-2", lambda progress: sequence_domains.prepare(True, progress))

    def choose_folder() -> None:
        if folder := dialogs.ask_folder(workspace, "The folder that holds ESM-2"):
            obtain("Checking ESM-2", lambda progress: esm_files.adopt_folder(folder, progress))

    def offer_unless(available: bool) -> None:
        if available:
            then()
        else:
            workspace.messages.info(_OFFER, ClassifyTopic.LANGUAGE_MODEL, ways)

    ways = {DOWNLOAD: download, FOLDER: choose_folder}
    if not workspace.is_running(ClassifyTopic.LANGUAGE_MODEL):
        workspace.run(
            ClassifyTopic.LANGUAGE_MODEL, "", lambda _: esm_files.is_available(), offer_unless
        )

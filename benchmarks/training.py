"""From the raw Finnish–English baseline corpus to a model that can serve."""

from benchmarks import peers
from benchmarks.timing import table
from benchmarks.workspace import Workspace, scored


def run(workspace: Workspace) -> None:
    test, rows = workspace.data / "fi-en/test", []
    if peer := workspace.peer_model("fi-en"):
        outputs = peers.translate(
            workspace.text_model("fi-en"), test.with_suffix(".fi"), ("fi", "en")
        )
        rows.append(("Moses with fast_align", peer, scored(outputs, test.with_suffix(".en"))))
    for arguments in (["moses"], ["moses", "--prune"], ["auto"]):
        model = workspace.model(*arguments)
        rows.append(
            (f"`train --preset {' '.join(arguments)}`", model, workspace.quality(model, test))
        )
    table(
        "Training",
        ("Pipeline", "Seconds", "Times as fast as Moses", "BLEU", "chrF"),
        [
            (
                name,
                f"{workspace.seconds(model):.1f}",
                f"{workspace.seconds(peer) / workspace.seconds(model):.1f}" if peer else "",
                f"{scores.bleu:.2f}",
                f"{scores.chrf:.2f}",
            )
            for name, model, scores in rows
        ],
    )

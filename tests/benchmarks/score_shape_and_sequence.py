"""Score the default for structures, their shape helped by their sequence, with models of one's own.

The command line takes one model, and the shipped ones were fitted on every split. Give this the
`train_only.npz` of each refit.
"""

from pathlib import Path

from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.names import level
from gapfill_gui.cath.relatives import ShapeAndSequence
from gapfill_gui.training.data import data_folder
from tests.benchmarks.cath_samples import cath_domains
from tests.benchmarks.score_architecture import DEPTHS
from tests.benchmarks.scoring import answer_figures, parser_for, show


def main():
    parser = parser_for(__doc__)
    parser.add_argument("structure_model", type=Path)
    parser.add_argument("sequence_model", type=Path)
    arguments, data = parser.parse_args(), data_folder()
    classifier = ShapeAndSequence(
        load_classifier(arguments.structure_model), load_classifier(arguments.sequence_model)
    )
    for split in ("close", "remote", "novel"):
        sample, answers = cath_domains(data, [split]), []
        predictions = classifier.predict([item.chain for item in sample])
        for item, prediction in zip(sample, predictions, strict=True):
            code, stated = prediction.architectures[0]
            answers.append((code == level(item.codes[0], DEPTHS["architecture"]), stated))
        show(split, answer_figures(answers))


if __name__ == "__main__":
    main()

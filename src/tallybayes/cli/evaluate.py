"""`tallybayes evaluate`: how often a model is right about rows that it has not seen."""

from tallybayes.cli.options import Parser
from tallybayes.cli.terminal import printable
from tallybayes.cli.trials import add_method, opened_trials


def main(arguments: list[str]) -> int:
    """Run the command."""
    parser = Parser(
        "evaluate",
        "Estimate a model's error on rows that it has not seen.",
        "penguins.csv --target species",
        "penguins.csv --target species --model naive --model auto --json",
        "new.csv --using penguins.tb",
    )
    parser.add_labelled_data()
    parser.add_argument(
        "--json", action="store_true", help="print an object, or for several models a list of them"
    )
    add_method(parser)
    parser.add_training(several_models=True)
    options = parser.parse(arguments)

    import json

    from tallybayes.evaluation import evaluate
    from tallybayes.evaluation.summary import as_data, as_text

    with opened_trials(options, options.model or [], once=True) as trials:
        results = [evaluate(fitted, trials.folds, options.jobs) for fitted in trials.fitted]
    if options.json:
        data = [as_data(result) for result in results]
        print(json.dumps(data if len(data) > 1 else data[0], default=str))
    else:
        print(*map(printable, as_text(results).split("\n")), sep="\n")
    return 0

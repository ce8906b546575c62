"""Every filter, evaluator, search and function scheme, each on a shape of data that keeps Weka busy for seconds.

ZeroR stands behind a filter or a selection, so that only those are timed. Names are in full, because Weka 3.6 knows no others.
"""

from generate import Shape

BAYES = "weka.classifiers.bayes.NaiveBayes"
ZERO_R = "weka.classifiers.rules.ZeroR"
SELECTION = "weka.attributeSelection."
ONLY_IN_OLD_WEKA = ["SMOTE", "Consistency", "ChiSquared", "RaceSearch", "GeneticSearch", "RandomSearch", "Exhaustive", "RankSearch"]  # fmt: skip


def filtered(name: str) -> str:
    return f"weka.classifiers.meta.FilteredClassifier -F {quoted('weka.filters.' + name)} -W {ZERO_R}"


def selected(evaluator: str, search: str = "Ranker -N 5") -> str:
    evaluator, search = quoted(SELECTION + evaluator), quoted(SELECTION + search)
    return f"weka.classifiers.meta.AttributeSelectedClassifier -E {evaluator} -S {search} -W {ZERO_R}"


def function(name: str) -> str:
    return f"weka.classifiers.functions.{name}"


def quoted(words: str) -> str:
    return f'"{words}"'


FILTERS = [
    "supervised.attribute.Discretize",
    "supervised.attribute.NominalToBinary",
    "supervised.instance.ClassBalancer",
    "supervised.instance.Resample",
    "supervised.instance.SpreadSubsample -M 1",
    "unsupervised.attribute.Discretize",
    "unsupervised.attribute.NominalToBinary",
    "unsupervised.attribute.Normalize",
    "unsupervised.attribute.Remove -R 1",
    "unsupervised.attribute.RemoveUseless",
    "unsupervised.attribute.ReplaceMissingValues",
    "unsupervised.attribute.Standardize",
    "unsupervised.instance.Resample",
    "MultiFilter -F weka.filters.unsupervised.attribute.ReplaceMissingValues -F weka.filters.unsupervised.attribute.Normalize",
]
RANKERS = ["InfoGainAttributeEval", "GainRatioAttributeEval", "SymmetricalUncertAttributeEval", "ChiSquaredAttributeEval", "PrincipalComponents"]  # fmt: skip
SEARCHES = ["BestFirst", "GreedyStepwise", "GeneticSearch", "RankSearch"]
ENUMERATIONS = ["ExhaustiveSearch", "RandomSearch"]
RADIAL = "SMO -K weka.classifiers.functions.supportVector.RBFKernel"

CASES: dict[str, tuple[Shape, list[str]]] = {
    "longest": (Shape(400_000, numeric=30, nominal=10, classes=3, missing=0.01), [*map(filtered, FILTERS)]),
    "long": (
        Shape(80_000, numeric=30, nominal=10, classes=3, missing=0.01),
        [*map(selected, RANKERS), *(selected("CfsSubsetEval", search) for search in SEARCHES)],
    ),
    "medium": (
        Shape(15_000, numeric=20, nominal=10, classes=3, missing=0.01),
        [
            filtered("supervised.instance.SMOTE"),
            selected("OneRAttributeEval"),
            *(selected("ConsistencySubsetEval", search) for search in SEARCHES),
            function("Logistic"),
            function("SMO"),
        ],
    ),
    "short": (
        Shape(2500, numeric=12, nominal=6, classes=3, missing=0.01),
        [
            selected("ReliefFAttributeEval"),
            selected(f"WrapperSubsetEval -B {BAYES}", "GreedyStepwise"),
            selected(f"ClassifierSubsetEval -T -B {BAYES}", "BestFirst"),
            selected(f"ClassifierSubsetEval -T -B {BAYES}", "RaceSearch"),
            function(RADIAL),
            function("MultilayerPerceptron"),
        ],
    ),
    "genes": (
        Shape(80, numeric=10_000),
        [
            filtered("unsupervised.attribute.Remove -R 101-10000"),
            selected("OneRAttributeEval"),
            *(selected("CfsSubsetEval", search) for search in ["BestFirst", "GreedyStepwise"]),
        ],
    ),
    "many-classes": (Shape(4000, numeric=10, nominal=5, classes=200), [selected("ReliefFAttributeEval")]),
    "medium-wide": (Shape(1000, numeric=15, nominal=6), [selected("CfsSubsetEval", search) for search in ENUMERATIONS]),
    "narrow": (
        Shape(5000, numeric=6, nominal=6, classes=3),
        [selected("ConsistencySubsetEval", search) for search in ENUMERATIONS],
    ),
    "two-classes": (
        Shape(20_000, numeric=20, nominal=5),
        [function("SGD"), function("SGD -F 1"), function("VotedPerceptron")],
    ),
    "regression": (
        Shape(40_000, numeric=40, nominal=10, classes=0),
        [function("LinearRegression"), function("SGD -F 2 -L 0.001")],
    ),
}

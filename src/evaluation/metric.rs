//! The measures of a classifier's quality.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Accuracy,
    BalancedAccuracy,
    Kappa,
    Mcc,
    Precision,
    Recall,
    Specificity,
    F1,
    RocAuc,
    PrAuc,
    LogLoss,
    Mae,
    Rmse,
    Rae,
    Rrse,
    Correlation,
}

use Metric::*;

impl Metric {
    pub const ALL: [Self; 16] = [
        Accuracy,
        BalancedAccuracy,
        Kappa,
        Mcc,
        Precision,
        Recall,
        Specificity,
        F1,
        RocAuc,
        PrAuc,
        LogLoss,
        Mae,
        Rmse,
        Rae,
        Rrse,
        Correlation,
    ];

    /// The name in manifests and files, the name in a sentence, and Weka's column.
    fn names(self) -> [&'static str; 3] {
        match self {
            Accuracy => ["accuracy", "accuracy", "Percent_correct"],
            BalancedAccuracy => ["balanced_accuracy", "balanced accuracy", "Balanced_accuracy"],
            Kappa => ["kappa", "kappa", "Kappa_statistic"],
            Mcc => ["mcc", "MCC", "Matthews_correlation"],
            Precision => ["precision", "precision", "IR_precision"],
            Recall => ["recall", "recall", "IR_recall"],
            Specificity => ["specificity", "specificity", "True_negative_rate"],
            F1 => ["f1", "F1", "F_measure"],
            RocAuc => ["roc_auc", "ROC area", "Area_under_ROC"],
            PrAuc => ["pr_auc", "PR area", "Area_under_PRC"],
            LogLoss => ["log_loss", "log loss", "Log_loss"],
            Mae => ["mae", "MAE", "Mean_absolute_error"],
            Rmse => ["rmse", "RMSE", "Root_mean_squared_error"],
            Rae => ["rae", "RAE", "Relative_absolute_error"],
            Rrse => ["rrse", "RRSE", "Root_relative_squared_error"],
            Correlation => ["correlation", "correlation", "Correlation_coefficient"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub fn label(self) -> &'static str {
        self.names()[1]
    }

    pub fn weka_column(self) -> &'static str {
        self.names()[2]
    }

    /// What a value is multiplied by in Weka's column.
    pub fn weka_scale(self) -> f64 {
        if matches!(self, Accuracy | Rae | Rrse) { 100.0 } else { 1.0 }
    }

    /// Takes our names and Weka's, in any case.
    pub fn parse(name: &str) -> Option<Self> {
        let is = |known: &str| known.eq_ignore_ascii_case(name.trim());
        let known = Self::ALL.into_iter().find(|metric| is(metric.name()) || is(metric.weka_column()));
        known.or(is("True_positive_rate").then_some(Recall))
    }

    pub fn default_for(is_numeric_class: bool) -> Self {
        if is_numeric_class { Rmse } else { Accuracy }
    }

    pub fn suits(self, is_numeric_class: bool) -> bool {
        matches!(self, Mae | Rmse | Rae | Rrse) || (self == Correlation) == is_numeric_class
    }

    /// 1 where more is better, and -1 for errors.
    pub fn direction(self) -> f64 {
        if matches!(self, LogLoss | Mae | Rmse | Rae | Rrse) { -1.0 } else { 1.0 }
    }

    /// Whether people read it as a percentage.
    pub fn is_percent(self) -> bool {
        matches!(self, Accuracy | BalancedAccuracy | Precision | Recall | Specificity | Rae | Rrse)
    }

    /// Whether its scale depends on the data set, so that a mean over data sets says nothing.
    pub fn has_units(self) -> bool {
        matches!(self, LogLoss | Mae | Rmse)
    }

    /// These are ratios of small counts in a fold, so their mean over folds is biased.
    pub fn is_pooled_by_default(self) -> bool {
        matches!(self, Mcc | F1 | Precision | Recall)
    }
}

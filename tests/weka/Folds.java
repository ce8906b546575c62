import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;

/**
 * Usage: Folds FILE SECONDS SCHEME. Runs a 10-fold cross-validation in Weka 3.9 or 3.6, but starts no fold after so many
 * CPU seconds. Prints the seconds that the remaining folds would take at the pace of the quickest.
 */
public final class Folds {
  private static final int FOLDS = 10;

  public static void main(String[] args) throws Exception {
    Instances data = DataSource.read(args[0]);
    data.setClassIndex(data.numAttributes() - 1);
    Random random = new Random(1);
    data.randomize(random);
    if (data.classAttribute().isNominal()) data.stratify(FOLDS);
    double quickest = Double.MAX_VALUE;
    int fold = 0;
    do {
      double start = cpuSeconds();
      String[] words = Utils.splitOptions(args[2]);
      Classifier model = (Classifier) Utils.forName(Classifier.class, words[0], Arrays.copyOfRange(words, 1, words.length));
      model.buildClassifier(data.trainCV(FOLDS, fold, random));
      Instances test = data.testCV(FOLDS, fold);
      for (int row = 0; row < test.numInstances(); row++) model.distributionForInstance(test.instance(row));
      quickest = Math.min(quickest, cpuSeconds() - start);
    } while (++fold < FOLDS && cpuSeconds() < Double.parseDouble(args[1]));
    System.err.println((FOLDS - fold) * quickest);
  }

  private static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1000.0;
  }
}

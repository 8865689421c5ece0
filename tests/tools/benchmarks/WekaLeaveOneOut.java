import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Leave-one-out through Weka's public API. Arguments: CLASSIFIER, then pairs of FILE and STRIDE.
 * Every STRIDE-th row is held out in turn. For each file, one line holds the CPU seconds of this
 * thread (no start-up, reading, compiling or garbage collection), then all the probabilities.
 */
public class WekaLeaveOneOut {
  public static void main(String[] arguments) throws Exception {
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    for (int k = 1; k < arguments.length; k += 2) {
      Instances data = new Instances(new BufferedReader(new FileReader(arguments[k])));
      data.setClassIndex(data.numAttributes() - 1);
      int stride = Integer.parseInt(arguments[k + 1]);
      StringBuilder probabilities = new StringBuilder();
      long nanoseconds = 0;
      for (int row = 0; row < data.numInstances(); row += stride) {
        long start = clock.getCurrentThreadCpuTime();
        Classifier classifier = (Classifier) Class.forName(arguments[0]).getConstructor().newInstance();
        classifier.buildClassifier(data.trainCV(data.numInstances(), row));
        double[] distribution = classifier.distributionForInstance(data.instance(row));
        nanoseconds += clock.getCurrentThreadCpuTime() - start;
        for (double p : distribution) {
          probabilities.append(' ').append(p);
        }
      }
      System.out.println(nanoseconds / 1e9 + probabilities.toString());
    }
  }
}

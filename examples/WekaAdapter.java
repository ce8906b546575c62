import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;

/**
 * Runs any scheme in your own Weka jar as a tenfold classifier. It needs a JDK, and no compiling:
 *
 * <pre>command = ["java", "-cp", "weka.jar", "WekaAdapter.java", "weka.classifiers.lazy.KStar", "-B", "20"]</pre>
 */
@SuppressWarnings("unchecked")
public class WekaAdapter {
    public static void main(String[] args) throws Exception {
        // Whatever the scheme prints goes to tenfold's log, and not among the answers.
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Instances table = null;
        for (String line; (line = requests.readLine()) != null; ) {
            Map<String, Object> message = (Map<String, Object>) new Json(line).value();
            if (message.get("type").equals("data")) {
                table = table(message);
                continue;
            }
            Classifier scheme = AbstractClassifier.forName(args[0], Arrays.copyOfRange(args, 1, args.length));
            try {
                answers.println(predict(scheme, table, message));
            } catch (Exception error) {
                answers.println("{\"error\": \"" + error.toString().replaceAll("[^ -~]|[\"\\\\]", " ") + "\"}");
            }
            answers.flush();
        }
    }

    /** Every row, with its class missing. */
    static Instances table(Map<String, Object> data) {
        List<Map<String, Object>> columns = (List<Map<String, Object>>) data.get("attributes");
        int classPosition = (int) number(data.get("class_position"));
        columns.add(classPosition, (Map<String, Object>) data.get("class"));
        ArrayList<Attribute> attributes = new ArrayList<>();
        for (Map<String, Object> column : columns) {
            String name = (String) column.get("name");
            List<String> labels = (List<String>) column.get("labels");
            boolean isText = column.get("type").equals("string");
            boolean isNumeric = column.get("type").equals("numeric");
            Attribute attribute = isNumeric ? new Attribute(name) : new Attribute(name, isText ? null : labels);
            if (isText) labels.forEach(attribute::addStringValue);
            attributes.add(attribute);
        }
        Instances table = new Instances("data", attributes, 0);
        table.setClassIndex(classPosition);
        for (int row = 0; row < number(data.get("rows")); row++) {
            double[] values = new double[columns.size()];
            for (int at = 0; at < values.length; at++) {
                values[at] = at == classPosition ? Double.NaN : item(columns.get(at), "values", row);
            }
            table.add(new DenseInstance(1, values));
        }
        return table;
    }

    static String predict(Classifier scheme, Instances table, Map<String, Object> fold) throws Exception {
        Instances train = new Instances(table, 0);
        for (int at = 0; at < ((List<Object>) fold.get("train")).size(); at++) {
            train.add(table.instance((int) item(fold, "train", at)));
            train.lastInstance().setClassValue(item(fold, "targets", at));
            if (fold.get("weights") != null) train.lastInstance().setWeight(item(fold, "weights", at));
        }
        scheme.buildClassifier(train);
        boolean isNumeric = table.classAttribute().isNumeric();
        List<String> answers = new ArrayList<>();
        for (Object row : (List<Object>) fold.get("test")) {
            double[] answer = scheme.distributionForInstance((Instance) table.instance((int) number(row)).copy());
            answers.add(isNumeric ? Double.isFinite(answer[0]) ? "" + answer[0] : "null" : Arrays.toString(answer));
        }
        return "{\"" + (isNumeric ? "values" : "probabilities") + "\": " + answers + "}";
    }

    static double item(Map<String, Object> message, String list, int position) {
        return number(((List<Object>) message.get(list)).get(position));
    }

    static double number(Object value) {
        return value == null ? Double.NaN : (Double) value;
    }

    /** Reads JSON as tenfold writes it, with no white space. The JDK has no parser. */
    static class Json {
        final String text;
        int at;

        Json(String text) {
            this.text = text;
        }

        boolean skip(String word) {
            boolean isNext = text.startsWith(word, at);
            if (isNext) at += word.length();
            return isNext;
        }

        Object value() {
            if (skip("null")) return null;
            if (skip("\"")) return string();
            if (skip("[")) {
                List<Object> list = new ArrayList<>();
                for (; !skip("]"); skip(",")) list.add(value());
                return list;
            }
            if (skip("{")) {
                Map<Object, Object> map = new HashMap<>();
                for (; !skip("}"); skip(",")) map.put(value(), skip(":") ? value() : null);
                return map;
            }
            int start = at;
            while (",]}".indexOf(text.charAt(at)) < 0) at++;
            return Double.parseDouble(text.substring(start, at));
        }

        String string() {
            StringBuilder string = new StringBuilder();
            while (!skip("\"")) {
                if (skip("\\u")) string.append((char) Integer.parseInt(text.substring(at, at += 4), 16));
                else if (skip("\\")) string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
                else string.append(text.charAt(at++));
            }
            return string.toString();
        }
    }
}

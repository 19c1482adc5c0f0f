import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

/** Prints each mapping that Lucene's own parser finds in a synonyms file. */
public class LoadSynonyms {
    public static void main(String[] args) throws Exception {
        SolrSynonymParser parser = new SolrSynonymParser(true, false, new KeywordAnalyzer()) {
            @Override
            public void add(CharsRef from, CharsRef to, boolean keep) {
                System.out.println(from + "\t" + to);
                super.add(from, to, keep);
            }
        };
        parser.parse(Files.newBufferedReader(Path.of(args[0])));
        parser.build();
    }
}

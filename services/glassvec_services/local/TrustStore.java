import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Collections;

/** Writes a trust store (second argument) of Java's own authorities and those of a PEM bundle (first). */
class TrustStore {
    public static void main(String[] args) throws Exception {
        var password = "changeit".toCharArray(); // Java's default. The store holds no secret.
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);

        var own = KeyStore.getInstance(new File(System.getProperty("java.home"), "lib/security/cacerts"), password);
        for (var alias : Collections.list(own.aliases())) {
            store.setCertificateEntry(alias, own.getCertificate(alias));
        }
        try (var bundle = new FileInputStream(args[0])) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
                store.setCertificateEntry("bundle-" + store.size(), certificate);
            }
        }
        try (var out = new FileOutputStream(args[1])) {
            store.store(out, password);
        }
    }
}

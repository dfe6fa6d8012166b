package network

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/youmark/pkcs8"
)

// Problems has a sentence, and its remedy, for each certificate file that can't be used.
func (s Settings) Problems() []string {
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(s.Authorities)) {
		if path := s.Authorities[name]; !addAuthorities(x509.NewCertPool(), path) {
			problems = append(problems, fmt.Sprintf("%s names %s, where no certificate can be read. Point it at a PEM file.", name, path))
		}
	}
	if _, err := s.Client.load(); err != nil {
		problems = append(problems, fmt.Sprintf("The client certificate %s can't be used (%v). Check that file, its key and the passphrase.", s.Client.File, err))
	}
	return problems
}

// trusted is nil for the system's authorities alone.
func (s Settings) trusted() *x509.CertPool {
	if len(s.Authorities) == 0 {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, path := range s.Authorities {
		addAuthorities(pool, path)
	}
	return pool
}

// addAuthorities reads a list of files and folders, and reports whether any held a certificate.
func addAuthorities(pool *x509.CertPool, paths string) (found bool) {
	for _, path := range filepath.SplitList(paths) {
		files := []string{path}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
		for _, file := range files {
			text, _ := os.ReadFile(file)
			found = pool.AppendCertsFromPEM(text) || found
		}
	}
	return found
}

// ClientCertificate names PEM files. With no KeyFile, the key is in File too.
type ClientCertificate struct{ File, KeyFile, Passphrase string }

// offer reads the files for each connection, since companies replace them while an agent runs.
func (c ClientCertificate) offer(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	// The server may do without one, and says so if it doesn't.
	certificate, _ := c.load()
	return &certificate, nil
}

func (c ClientCertificate) load() (tls.Certificate, error) {
	if c.File == "" {
		return tls.Certificate{}, nil
	}
	chain, err := os.ReadFile(c.File)
	if err != nil {
		return tls.Certificate{}, err
	}
	text, err := os.ReadFile(cmp.Or(c.KeyFile, c.File))
	if err != nil {
		return tls.Certificate{}, err
	}
	key, rest := pem.Decode(text)
	for key != nil && !strings.HasSuffix(key.Type, "PRIVATE KEY") {
		key, rest = pem.Decode(rest)
	}
	if key == nil {
		return tls.Certificate{}, errors.New("it has no private key")
	}
	plain, err := decrypt(key, []byte(c.Passphrase))
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("its key can't be decrypted: %w", err)
	}
	return tls.X509KeyPair(chain, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: plain}))
}

// decrypt takes both of OpenSSL's forms, and a key that is not encrypted.
func decrypt(key *pem.Block, passphrase []byte) ([]byte, error) {
	switch {
	case key.Type == "ENCRYPTED PRIVATE KEY":
		parsed, err := pkcs8.ParsePKCS8PrivateKey(key.Bytes, passphrase)
		if err != nil {
			return nil, err
		}
		return x509.MarshalPKCS8PrivateKey(parsed)
	case key.Headers["DEK-Info"] != "":
		return x509.DecryptPEMBlock(key, passphrase) //nolint:staticcheck // The form is weak, but the user's key is in it.
	}
	return key.Bytes, nil
}

package permit

import "path/filepath"

// Credentials returns the usual places for keys and sign-ins in a home folder. Connecting
// a folder above one doesn't put it within reach: that takes connecting it, or a folder in it.
func Credentials(home string) (paths []string) {
	for _, name := range []string{
		".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".pgpass", ".password-store",
		".config/gcloud", ".config/gh", ".config/pip", ".cargo/credentials", ".cargo/credentials.toml", ".local/share/keyrings", ".local/share/kwalletd",
		".mozilla", ".config/google-chrome", ".config/chromium", "Library/Keychains", "Library/Application Support",
	} {
		paths = append(paths, filepath.Join(home, name))
	}
	return paths
}

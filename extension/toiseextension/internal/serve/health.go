package serve

import (
	"io"
	"net/http"
)

// WithHealth answers /healthz and /readyz to anyone, and passes on every other request.
// notReady returns why the server is not ready, or "". The reason is public, so it must say nothing of any graph.
func WithHealth(next http.Handler, notReady func() string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/healthz":
			_, _ = io.WriteString(w, "ok\n")
		case "/readyz":
			if reason := notReady(); reason != "" {
				http.Error(w, reason, http.StatusServiceUnavailable)
				return
			}
			_, _ = io.WriteString(w, "ok\n")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

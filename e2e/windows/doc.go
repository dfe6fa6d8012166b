// Package windows tests the built program as a user of Windows runs it. `make e2e-wine` runs the tests on Linux.
package windows

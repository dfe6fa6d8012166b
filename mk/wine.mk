.PHONY: e2e-wine

# The Windows program under Wine, and its hooks' lines in PowerShell.
e2e-wine:
	sh scripts/e2e-wine.sh

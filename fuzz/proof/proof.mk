# The proof of the core. See README.md in this folder.
CORE ?= ref/ap/core
PROOF_PACKAGES := gcc python3 frama-c-base why3 z3
PACKAGES_prove += $(PROOF_PACKAGES)
PACKAGES_prove-canary += $(PROOF_PACKAGES)
PACKAGES_prove-mutants += $(PROOF_PACKAGES) clang libdeflate-dev

.PHONY: prove prove-canary prove-mutants proof-tools

proof-tools:
	@tools/install-packages $(PROOF_PACKAGES)

prove: proof-tools ## prove that the core is safe, and does what the spec says
	@$(PYTHON) -B fuzz/proof/prove.py $(CORE) $(B)/proof/all $(FUNCTIONS)

prove-canary: proof-tools ## show that the proof refuses false assumptions and a wrong result
	@PYTHONPATH=fuzz/scripts $(PYTHON) -B fuzz/proof/canary.py $(CORE) $(B)/proof/canary

KINDS ?= planted operators
prove-mutants: proof-tools ## count the planted bugs and mutants of the core that the proof rejects
	@PYTHONPATH=fuzz/proof:fuzz/scripts $(PYTHON) -B tests/mutants/proof.py $(B) -Iref/include \
		$(or $(SAMPLE),100) $(or $(SEED),1) $(KINDS)

# The proof of the core. See README.md in this folder.
CORE ?= ref/ap/core
PROOF_PACKAGES := gcc frama-c-base why3 cvc4
PACKAGES_prove += $(PROOF_PACKAGES)
PACKAGES_prove-canary += $(PROOF_PACKAGES)

# Frama-C keeps only one core busy, so two runs share the work: these functions, and all others.
PROOF_HALF := read_number,read_string,read_header,require_distinct_names,read_files,read_row
PROOF_HALF := $(PROOF_HALF),read_table,read_slots,read_chunk,read_method,read_section,read_profile
PROVE = fuzz/proof/prove $(CORE) $(B)/proof/$(1) $(2) $(PROVE_FLAGS)

.PHONY: prove prove-canary proof-tools

proof-tools:
	@tools/install-packages $(PROOF_PACKAGES)

prove: proof-tools ## prove the core free of memory faults, overflow and endless loops
ifdef FUNCTIONS
	@$(call PROVE,some,-wp-fct $(FUNCTIONS))
else
	@$(call PROVE,1,-wp-fct $(PROOF_HALF)) & first=$$!; \
	$(call PROVE,2,-wp-skip-fct $(PROOF_HALF)); second=$$?; \
	wait $$first && exit $$second
endif

prove-canary: proof-tools ## show that the proof fails on a planted off-by-one
	@fuzz/proof/canary $(CORE) $(B)/proof/canary

.PHONY: corpus

corpus: $(B)/pgoref ## rebuild corpus/cases and the manifest from the recipes
	rm -rf corpus/cases
	$(B)/pgoref corpus --corpus corpus --small -o corpus

.PHONY: corpus

corpus: $(B)/pgoref ## rebuild corpus/cases and the manifest from the recipes
	rm -rf $(B)/corpus
	$(B)/pgoref corpus --corpus corpus --small -o $(B)/corpus
	rm -rf corpus/cases
	mv $(B)/corpus/* corpus

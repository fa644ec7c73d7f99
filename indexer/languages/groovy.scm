; The grammar knows little more than words and brackets, so groovy_reader.py reads the text itself.

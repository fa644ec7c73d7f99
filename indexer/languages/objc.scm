; What Objective-C adds to c.scm. objc.py reads the parts of methods and messages, which the grammar leaves flat.
(class_interface . (identifier) @name) @def.class
(class_implementation . (identifier) @name) @def.class
(protocol_declaration . (identifier) @name) @def.interface
(class_interface superclass: (_) @extends)
(class_interface (parameterized_arguments (type_name . (type_identifier) @implements .)))
(protocol_declaration (protocol_reference_list (identifier) @extends))
(method_definition (compound_statement) @body) @def.method
(method_declaration) @def.method
(property_declaration (struct_declaration) @_field) @def.field
(instance_variable (struct_declaration) @_field) @def.field

(for_statement type: (_) @type . (pointer_declarator declarator: (identifier) @local))
(block_literal (parameter_list)? @params) @lambda

(message_expression receiver: (_) @receiver . method: (identifier) @new (#any-of? @new "alloc" "new"))
((message_expression) @_message)

(namespace_definition name: (_) @name body: (_) @body) @def.module
(class_specifier name: (_) @name body: (_) @body) @def.class
(alias_declaration name: (_) @name type: (_) @type) @def.type
(concept_definition name: (_) @name) @def.type
(function_definition declarator: (_) @declarator [(default_method_clause) (pure_virtual_clause)]) @def.function
((expression_statement (call_expression function: (identifier) @_test arguments: (_ . (string_literal) @name))) @def.test
  . (compound_statement) @body @def.test (#any-of? @_test "TEST_CASE" "SCENARIO"))
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @extends)
(enum_specifier ["class" "struct"] @decorator)
(template_parameter_list) @generics
; Like `static`, an unnamed namespace keeps a function to its file.
(namespace_definition !name body: (_ (function_definition type: (_) @decorator)))

(for_range_loop type: (_) @type declarator: [(identifier) @local (_ (identifier) @local)] right: (_) @each)
(catch_clause parameters: (_ (_ type: (_) @type declarator: [(identifier) @local (_ (identifier) @local)])))
(structured_binding_declarator) @local
(lambda_expression declarator: (_ parameters: (_) @params)?) @lambda
[(for_range_loop) (catch_clause) (if_statement)] @scope

(call_expression function: [(qualified_identifier) (template_function)] @call arguments: (_) @args)
(new_expression type: [(type_identifier) (template_type) (qualified_identifier)] @new arguments: (_)? @args)
(compound_literal_expression type: [(type_identifier) (template_type) (qualified_identifier)] @new value: (_) @args)
(declaration
  type: [(type_identifier) (template_type) (qualified_identifier)] @new
  declarator: (init_declarator value: (argument_list) @args))
(compound_statement
  (declaration
    type: [(type_identifier) (template_type) (qualified_identifier)] @new
    declarator: [(identifier) (function_declarator parameters: (_) @args) (init_declarator value: (initializer_list) @args)]))
(call_expression
  function: (_ name: (template_function name: (_) @_make arguments: (_ . (_ type: (_) @new))))
  arguments: (_) @args (#any-of? @_make "make_unique" "make_shared"))
(field_initializer . (field_identifier) @implied @receiver [(argument_list) (initializer_list)] @args)

[(using_declaration) (namespace_alias_definition)] @import

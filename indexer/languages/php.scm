(namespace_definition name: (_) @package !body)
(namespace_definition name: (_) @name body: (_) @body) @def.module @sole
(class_declaration name: (_) @name body: (_) @body) @def.class
(interface_declaration name: (_) @name body: (_) @body) @def.interface
(trait_declaration name: (_) @name body: (_) @body) @def.trait
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_case name: (_) @name) @def.constant
(const_declaration (const_element . (name) @name)) @def.constant
(function_call_expression
  function: (name) @_define arguments: (_ . (argument (_ . (string_content) @name .))) (#eq? @_define "define")) @def.constant
(function_definition name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_) @body) @def.function
(method_declaration name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_)? @body) @def.method
(property_declaration type: (_)? @type (property_element name: (_ (name) @name))) @def.field
(property_promotion_parameter type: (_)? @type name: (_ (name) @attribute))
(member_call_expression
  object: (variable_name) @_table name: (name) @_column arguments: (_ . (argument (_ . (string_content) @name .)))
  (#eq? @_table "$table")
  (#match? @_column "^(string|\\w*[tT]ext|\\w*[iI]nteger|float|decimal|boolean|date|dateTime|timestamp|jsonb?|uuid|enum|foreign(Id|Uuid))$")) @def.key
(base_clause [(name) (qualified_name)] @extends)
(class_interface_clause [(name) (qualified_name)] @implements)
(use_declaration [(name) (qualified_name)] @extends)
(attribute_list) @decorator

(assignment_expression left: (variable_name) @local right: (_) @value)
(assignment_expression
  left: (member_access_expression object: (_) @_self name: (name) @attribute) right: (_) @value (#eq? @_self "$this"))
(foreach_statement . (_) @each . [(variable_name) @local (pair (variable_name) @local .)])
(catch_clause type: (_) @type name: (_) @local)
(if_statement
  condition: (_ (binary_expression left: (variable_name) @local "instanceof" right: (_) @type)) body: (_) @within)
(return_statement (_) @return)

(arrow_function parameters: (_) @params return_type: (_)? @type) @lambda
(anonymous_function parameters: (_) @params return_type: (_)? @type) @lambda
(anonymous_class) @object
(compound_statement) @branch

(function_call_expression
  function: [(name) @call
             (qualified_name . "\\" @receiver . (name) @call)
             (qualified_name . "\\"? @receiver . (namespace_name) @receiver (name) @call)]
  arguments: (_) @args)
(member_call_expression object: (_) @receiver name: (name) @call arguments: (_) @args)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call arguments: (_) @args)
(scoped_call_expression scope: (_) @receiver name: (name) @call arguments: (_) @args)
(object_creation_expression
  [(name) @new
   (qualified_name . "\\" @receiver . (name) @new)
   (qualified_name . "\\"? @receiver . (namespace_name) @receiver (name) @new)]
  (arguments)? @args)

[(namespace_use_clause) (require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import

(package_clause (_) @package)
(function_declaration name: (_) @name parameters: (_) @params result: (_)? @type body: (_)? @body) @def.function
(method_declaration
  receiver: (parameter_list (parameter_declaration name: (_)? @self type: (_) @owner))
  name: (_) @name parameters: (_) @params result: (_)? @type body: (_)? @body) @def.method
(method_elem name: (_) @name parameters: (_) @params result: (_)? @type) @def.method
(type_spec name: (_) @name type: (struct_type)) @def.struct
(type_spec name: (_) @name type: (interface_type)) @def.interface
(type_spec name: (_) @name type: (_) @underlying) @def.type
(type_alias name: (_) @name type: (_) @type) @def.type
(field_declaration name: (_) @name type: (_) @type) @def.field
(field_declaration !name type: (_) @embeds)
(interface_type (type_elem . (_) @extends .))
(const_spec name: (identifier) @name type: (_)? @type value: (_)? @value) @def.constant
(var_spec name: (identifier) @name type: (_)? @type value: (_)? @value) @def.variable
(type_parameter_list) @generics

(short_var_declaration left: (_) @local right: (_) @value)
(range_clause left: (_) @local right: (_) @pairs)
(receive_statement left: (_) @local right: (_) @value)
(type_switch_statement alias: (_) @local value: (_) @value)
(type_switch_statement alias: (_) @local (type_case . type: (_) @type . ":") @within)

(func_literal parameters: (_) @params result: (_)? @type) @closure
[(if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case) (block)] @scope

(call_expression function: (identifier) @call arguments: (_) @args)
(call_expression function: (selector_expression operand: (_) @receiver field: (_) @call) arguments: (_) @args)
(call_expression
  function: (index_expression operand: [(identifier) @call (selector_expression operand: (_) @receiver field: (_) @call)])
  arguments: (_) @args)
(type_conversion_expression
  type: (generic_type type: [(type_identifier) @call (qualified_type package: (_) @receiver name: (_) @call)]))

(import_spec) @import

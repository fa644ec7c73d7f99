; solidity.py gathers parameters and arguments, for which the grammar has no node.
(contract_declaration name: (_) @name body: (_) @body) @def.class
(library_declaration name: (_) @name body: (_) @body) @def.class
(interface_declaration name: (_) @name body: (_) @body) @def.interface
(struct_declaration name: (_) @name body: (_) @body) @def.struct
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_value) @name @def.constant
(user_defined_type_definition name: (_) @name) @def.type
(function_definition name: (_) @name body: (_)? @body) @def.function
(modifier_definition name: (_) @name body: (_)? @body) @def.function
(constructor_definition "constructor" @name body: (_) @body) @def.constructor
(fallback_receive_definition ["fallback" "receive"] @name body: (_) @body) @def.function
(event_definition name: (_) @name) @def.function @body
(error_declaration name: (_) @name) @def.function @body
(state_variable_declaration type: (_) @type name: (_) @name) @def.field
(struct_member type: (_) @type name: (_) @name) @def.field
(constant_variable_declaration type: (_) @type name: (_) @name) @def.constant
(inheritance_specifier ancestor: (_) @extends)

(variable_declaration type: (_) @type name: (_) @local)
(return_type_definition (parameter type: (_) @type name: (_) @local))
[(block_statement) (for_statement)] @scope

(call_expression function: (_) @_callee) @_call
(emit_statement name: (_) @_callee) @_call
(revert_statement error: (_) @_callee (revert_arguments) @_call)
(call_expression function: (expression (new_expression name: (type_name (user_defined_type (identifier) @new .))))) @_call
(inheritance_specifier ancestor: (user_defined_type (identifier) @new .) "(") @_call
((modifier_invocation . (identifier) @new) @_call (#match? @new "^[A-Z]"))
((modifier_invocation . (identifier) @call) @_call (#not-match? @call "^[A-Z]"))

(import_directive) @import

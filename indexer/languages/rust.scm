(function_item name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_) @body) @def.function
(function_signature_item name: (_) @name parameters: (_) @params return_type: (_)? @type) @def.function
(struct_item name: (_) @name body: (ordered_field_declaration_list) @params) @def.struct
(struct_item name: (_) @name body: (_)? @body) @def.struct
(union_item name: (_) @name body: (_) @body) @def.struct
(enum_item name: (_) @name body: (_) @body) @def.enum
(enum_variant name: (_) @name body: (_)? @params) @def.constant
(trait_item name: (_) @name body: (_) @body) @def.trait
(trait_item bounds: (_ [(type_identifier) (scoped_type_identifier) (generic_type)] @extends))
(impl_item type: (_) @name @owner body: (_) @body) @def.impl
(impl_item trait: (_) @implements)
(type_item name: (_) @name type: (_) @type) @def.type
(associated_type name: (_) @name) @def.type
(mod_item name: (_) @name body: (_) @body) @def.module
(macro_definition name: (_) @name "{"? @body) @def.macro
(const_item name: (_) @name type: (_) @type) @def.constant
(static_item name: (_) @name type: (_) @type) @def.variable
(struct_item body: (_ (field_declaration name: (_) @name type: (_) @type) @def.field))
(attribute_item) @decorator
(type_parameters) @generics
(where_predicate) @generics

(let_declaration pattern: (_) @local type: (_)? @type value: (_)? @value)
(let_condition pattern: (_) @local value: (_) @value)
(for_expression pattern: (_) @local value: (_) @each)
(match_expression value: (_) @value body: (_ (match_arm pattern: (match_pattern . (_) @local)) @within))

(closure_expression parameters: (_) @params return_type: (_)? @type) @lambda
[(block) (if_expression) (while_expression) (for_expression)] @scope

(call_expression
  function: [(identifier) @call
             (field_expression value: (_) @receiver field: (field_identifier) @call)
             (scoped_identifier path: (_) @receiver name: (_) @call)
             (generic_function function: [(identifier) @call
                                          (field_expression value: (_) @receiver field: (_) @call)
                                          (scoped_identifier path: (_) @receiver name: (_) @call)])]
  arguments: (_) @args)
(macro_invocation macro: [(identifier) @macro (scoped_identifier path: (_) @receiver name: (_) @macro)])
; The arguments of a macro are only tokens, among which a call is a name before parentheses.
(token_tree (identifier) @loose . (token_tree . "("))

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

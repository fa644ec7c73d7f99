(message (message_name) @name (message_body) @body) @def.struct
(enum (enum_name) @name (enum_body) @body) @def.enum
(service (service_name) @name) @def.interface
(rpc (rpc_name) @name) @def.method
(field (identifier) @name) @def.field
(oneof_field (identifier) @name) @def.field
(map_field (identifier) @name) @def.field
(enum_field . (identifier) @name) @def.constant

# A reporting role that can read a schema, now and in future, in a database that is closed to everybody else.
# It needs a database `shop` whose schema `sales` belongs to the role `owner`.
#
#   export PGHOST=... PGUSER=... PGPASSWORD=...
#   grantwise install && terraform init && terraform apply

terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}

variable "reporting_password" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "postgresql_role" "analysts" {
  provider = grantwise
  name     = "analysts"
}

resource "postgresql_role" "reporting" {
  provider            = grantwise
  name                = "reporting"
  login               = true
  password_wo         = var.reporting_password
  password_wo_version = "1"
  search_path         = ["sales"]
  statement_timeout   = 30000
}

resource "postgresql_grant_role" "reporting" {
  provider   = grantwise
  role       = postgresql_role.reporting.name
  grant_role = postgresql_role.analysts.name
}

# If PUBLIC was the operator's only way in, the operator is given CONNECT, with a warning.
resource "postgresql_grant" "closed" {
  provider    = grantwise
  role        = "public"
  database    = "shop"
  object_type = "database"
  privileges  = []
}

resource "postgresql_grant" "analysts" {
  for_each = { database = "CONNECT", schema = "USAGE", table = "SELECT" }

  provider    = grantwise
  role        = postgresql_role.analysts.name
  database    = "shop"
  schema      = "sales"
  object_type = each.key
  privileges  = [each.value]
}

resource "postgresql_default_privileges" "analysts" {
  provider    = grantwise
  role        = postgresql_role.analysts.name
  database    = "shop"
  schema      = "sales"
  owner       = "owner"
  object_type = "table"
  privileges  = ["SELECT"]
}

# Other ways to write grants that the vendor's provider loses, or replaces on every plan.

resource "mysql_role" "reader" {
  provider = grantwise
  name     = "reader"
}

resource "mysql_user" "analyst" {
  provider           = grantwise
  user               = "analyst"
  host               = "%"
  plaintext_password = "example-password"
}

# Privileges for a role that this run creates. An empty table means the whole database.
resource "mysql_grant" "reader" {
  provider   = grantwise
  role       = mysql_role.reader.name
  database   = "shop"
  table      = ""
  privileges = ["SELECT"]
}

# That role for a user that this run creates. A role has no database, so it may be empty.
resource "mysql_grant" "analyst_roles" {
  provider = grantwise
  user     = mysql_user.analyst.user
  host     = mysql_user.analyst.host
  database = ""
  roles    = [mysql_role.reader.name]
}

# An empty database means the whole server.
resource "mysql_grant" "analyst_global" {
  provider   = grantwise
  user       = mysql_user.analyst.user
  host       = mysql_user.analyst.host
  database   = ""
  privileges = ["PROCESS"]
}

# GRANT OPTION as a privilege, in a list that repeats itself.
# Nothing tells Terraform that this needs the user, so the grant waits for it.
resource "mysql_grant" "analyst_scratch" {
  provider   = grantwise
  user       = "analyst"
  host       = "%"
  database   = "scratch"
  privileges = ["SELECT", "REFERENCES", "INSERT", "REFERENCES", "GRANT OPTION"]
}

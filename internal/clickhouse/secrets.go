package clickhouse

import (
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
)

const secretsTable = "_chroaring_secrets"

var tabSeparatedEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)

// withSecrets sends the values of a query's placeholders along with it. A server
// logs a query with its parameters filled in, and hides only the passwords that it
// knows of. So wherever a subquery may stand, the value travels as a table.
func withSecrets(query ch.Query, secrets []chsql.Secret) ch.Query {
	for _, secret := range secrets {
		switch {
		case !strings.Contains(query.Body, secret.Placeholder()):
		case secret.Computable:
			column := new(proto.ColStr)
			column.Append(secret.Value)
			query.ExternalTable, query.ExternalData = secretsTable, append(query.ExternalData, proto.InputColumn{Name: secret.Name, Data: column})
			query.Body = strings.ReplaceAll(query.Body, secret.Placeholder(), "(SELECT "+secret.Name+" FROM "+secretsTable+")")
		default:
			// The server reads a quoted string, and then reads that as a TabSeparated value.
			query.Parameters = append(query.Parameters, proto.Parameter{Key: secret.Name, Value: chsql.Quote(tabSeparatedEscapes.Replace(secret.Value))})
		}
	}
	return query
}

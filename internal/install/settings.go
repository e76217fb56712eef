package install

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	goversion "github.com/hashicorp/go-version"

	config "github.com/chroaring/chroaring/clickhouse-config"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/version"
)

// Settings go into the XML. A zero field keeps the value that is installed, or
// else the default.
type Settings struct {
	MaxBlobSize   uint64
	PoolSize      *uint // 0 is no limit
	Timeout       time.Duration
	ServerVersion string
}

// Before this, servers lack the Dynamic type. They send a state as it is,
// whatever type is declared.
const firstWithDynamic = "24.8"

var (
	// Each pattern's second group is the setting's value.
	maxBlobSizeField = lazy.Regexp(`(--max-blob-size=)(\w+)`)
	poolSizeField    = lazy.Regexp(`(<pool_size>)(\d+)`)
	timeoutField     = lazy.Regexp(`(<command_(?:read|write)_timeout>)(\d+)`)
	bitmapTypeField  = lazy.Regexp(`(<name>bitmap</name><type>)([\w()]+)`)

	revisionLine = lazy.Regexp(`(?m)^\s*Revision \d+$`)
	functionName = lazy.Regexp(`<function>\s*<name>(\w+)`)
)

func (s Settings) render(installed string) (string, error) {
	bitmapType, err := bitmapTypeFor(s.ServerVersion)
	if err != nil {
		return "", err
	}
	xml := config.XML
	for field, value := range map[*regexp.Regexp]string{
		maxBlobSizeField(): unlessZero(s.MaxBlobSize),
		poolSizeField():    s.poolSizeOver(installed),
		timeoutField():     unlessZero(uint64(max(0, s.Timeout.Milliseconds()))),
		bitmapTypeField():  bitmapType,
	} {
		if value = cmp.Or(value, valueOf(field, installed)); value != "" {
			xml = field.ReplaceAllString(xml, "${1}"+value)
		}
	}
	// A server restarts a function's workers when its XML changes, so the stamp
	// makes an upgrade take effect by itself.
	stamp := "    <installed_version>" + html.EscapeString(version.String()) + "</installed_version>\n    </function>"
	return strings.ReplaceAll(xml, "</function>", stamp), nil
}

const (
	formerPoolSize    = "16" // the default in an XML with no revision line
	unlimitedPoolSize = "0"
)

// poolSizeOver returns "" to keep the installed size. The former default is not
// kept, since nobody chose it and failed queries use it up: the server loses a
// place whenever it throws between borrowing and using it (ShellCommandSource.cpp).
func (s Settings) poolSizeOver(installed string) string {
	switch {
	case s.PoolSize != nil:
		return fmt.Sprint(*s.PoolSize)
	case valueOf(poolSizeField(), installed) == formerPoolSize && !revisionLine().MatchString(installed):
		return unlimitedPoolSize
	default:
		return ""
	}
}

func valueOf(field *regexp.Regexp, xml string) string {
	if match := field.FindStringSubmatch(xml); match != nil {
		return match[2]
	}
	return ""
}

func bitmapTypeFor(serverVersion string) (string, error) {
	if serverVersion == "" {
		return "", nil
	}
	server, err := goversion.NewVersion(versionNumber().FindString(serverVersion))
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not a ClickHouse version such as 23.8", serverVersion)
	case server.LessThan(goversion.Must(goversion.NewVersion(firstWithDynamic))):
		return "Nullable(String)", nil
	default:
		return "Dynamic", nil
	}
}

// Vendors' builds add a suffix, as in 23.8.16.42.altinitystable.
var versionNumber = lazy.Regexp(`\d+\.\d+`)

func unlessZero(number uint64) string {
	if number == 0 {
		return ""
	}
	return strconv.FormatUint(number, 10)
}

func functionNames() []string {
	var names []string
	for _, match := range functionName().FindAllStringSubmatch(config.XML, -1) {
		names = append(names, match[1])
	}
	return names
}

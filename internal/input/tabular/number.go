package tabular

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parsePlain reads a sign, digits with at most one decimal mark, and an exponent, as strconv does.
// Up to 15 digits and their power of ten are exact as float64, so one division rounds correctly.
func parsePlain(cell []byte, mark byte) (value float64, ok bool) {
	if len(cell) == 0 {
		return 0, false
	}
	// The sign is as good as random, so it is handled without a branch.
	var negative, start int
	if cell[0] == '-' {
		negative = 1
	}
	if start = negative; cell[0] == '+' {
		start = 1
	}
	var mantissa int64
	i, decimals := start, 0
	for ; i < len(cell) && cell[i]-'0' <= 9; i++ {
		mantissa = 10*mantissa + int64(cell[i]-'0')
	}
	digits := i - start
	if i < len(cell) && cell[i] == mark {
		for i++; i < len(cell) && cell[i]-'0' <= 9; i++ {
			mantissa = 10*mantissa + int64(cell[i]-'0')
			decimals++
		}
	}
	switch digits += decimals; {
	case digits == 0 || i < len(cell) && cell[i]|0x20 != 'e':
		return 0, false
	case i == len(cell) && digits < len(powersOfTen):
		return math.Float64frombits(math.Float64bits(float64(mantissa)/powersOfTen[decimals]) | uint64(negative)<<63), true
	}
	text := unsafe.String(unsafe.SliceData(cell), len(cell))
	if mark == ',' {
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && strings.IndexByte(text[i:], '_') < 0
}

var (
	// The first group of these patterns is the part with thousands separators.
	groupedWithPoint = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$`)
	groupedWithComma = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d*)?$`)

	typography = strings.NewReplacer("−", "-", "\u202f", " ", "\u2009", " ", "$", "", "€", "", "£", "", "¥", "")
	grouping   = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")
)

// parseDressed also reads numbers as spreadsheets show them: 1,234.5, $3, 12%, (4), −5, TRUE and Inf.
func parseDressed(text string, mark byte) (float64, bool) {
	switch strings.ToLower(text) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	}
	if !strings.ContainsAny(text, "0123456789") {
		return 0, false
	}
	text = strings.Trim(typography.Replace(text), " '")
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		text = "-" + strings.TrimSpace(text[1:len(text)-1])
	} else if unsigned, trailing := strings.CutSuffix(text, "-"); trailing {
		text = "-" + unsigned
	}
	exponent := ""
	if share, percent := strings.CutSuffix(text, "%"); percent {
		text, exponent = strings.TrimSpace(share), "e-2"
	}
	if value, ok := parsePlain([]byte(text+exponent), mark); ok {
		return value, true
	}
	grouped := groupedWithPoint
	if mark == ',' {
		grouped = groupedWithComma
	}
	at := grouped.FindStringSubmatchIndex(text)
	if at == nil {
		return 0, false
	}
	return parsePlain([]byte(text[:at[2]]+grouping.Replace(text[at[2]:at[3]])+text[at[3]:]+exponent), mark)
}

// isNumber reports whether a text is a number with either decimal mark.
func isNumber(text string) bool {
	if _, ok := parseDressed(text, '.'); ok {
		return true
	}
	_, ok := parseDressed(text, ',')
	return ok
}

func formatNumber(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value+0, 'f', -1, 64) // adding 0 turns -0 into 0
}

// decimals works out a file's decimal mark from its first number that can be read one way only.
type decimals struct {
	mark byte // 0 while it is not known
	// doubt is the first cell, such as 1,234, that was read while the mark was not known and depends on it.
	doubt     string
	doubtLine int
}

func (d *decimals) parse(text string, line int) (float64, bool) {
	if d.mark != 0 {
		return parseDressed(text, d.mark)
	}
	point, withPoint := parseDressed(text, '.')
	comma, withComma := parseDressed(text, ',')
	switch {
	case withPoint && !withComma:
		d.mark = '.'
	case withComma && !withPoint:
		d.mark = ','
		return comma, true
	case withPoint && point != comma && (d.doubt == "" || strings.Contains(text, ",") && !strings.Contains(d.doubt, ",")):
		d.doubt, d.doubtLine = text, line
	}
	return point, withPoint
}

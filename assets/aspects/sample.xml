<?xml version="1.0" encoding="utf-8"?>
<sentences>
	<sentence>
		<text>The fish &amp; chips were great, but the café was noisy.</text>
		<aspectTerms>
			<aspectTerm from="4" polarity="positive" term="fish &amp; chips" to="16"/>
			<aspectTerm from="37" polarity="negative" term="café" to="41"/>
		</aspectTerms>
	</sentence>
	<sentence>
		<text>We went on a Sunday.</text>
	</sentence>
</sentences>
